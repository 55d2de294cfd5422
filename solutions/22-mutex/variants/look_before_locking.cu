// Takes the lock only for a match that could be best, but the first thousand blocks all have one.
// expect: too_slow
#include <climits>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kCandidatesPerBlock = 8192;
constexpr int kBackOffCycles = 1000;

__device__ int lock = 0;

__device__ Match better(Match a, Match b) {
  return a.misfit < b.misfit || (a.misfit == b.misfit && a.index < b.index) ? a : b;
}

// The two members must change together, and so under a lock.
__device__ void submit(volatile Match* best, Match match) {
  if (match.misfit > best->misfit) return;  // The best misfit never rises.
  while (atomicCAS(&lock, 0, 1) != 0) {
    const long long refused_at = clock64();
    while (clock64() - refused_at < kBackOffCycles) continue;
  }
  __threadfence();
  const Match winner = better(match, {best->index, best->misfit});
  best->index = winner.index;
  best->misfit = winner.misfit;
  __threadfence();
  atomicExch(&lock, 0);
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
