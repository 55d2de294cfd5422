// One atomic instruction, and no lock.
#include <climits>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kCandidatesPerBlock = 8192;

__device__ Match better(Match a, Match b) {
  return a.misfit < b.misfit || (a.misfit == b.misfit && a.index < b.index) ? a : b;
}

// As one number, with the misfit in the upper half, the better match is the smaller.
__device__ void submit(Match* best, Match match) {
  atomicMin(reinterpret_cast<unsigned long long*>(best),
            static_cast<unsigned long long>(match.misfit) << 32 | match.index);
}

__global__ void find_best(Args args) {
  Match match{UINT_MAX, UINT_MAX};
  for (int step = 0; step < kCandidatesPerBlock; step += kThreads) {
    const unsigned i = blockIdx.x * kCandidatesPerBlock + step + threadIdx.x;
    match = better(match, {i, i < args.n ? args.misfits[i] : UINT_MAX});
  }

  __shared__ Match matches[kThreads];
  for (int half = kThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) matches[threadIdx.x] = match;
    __syncthreads();
    if (threadIdx.x < half) match = better(match, matches[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) submit(args.best, match);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.best, 0xff, sizeof *args.best, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kCandidatesPerBlock - 1) / kCandidatesPerBlock;
  find_best<<<blocks, kThreads, 0, stream>>>(args);
}
