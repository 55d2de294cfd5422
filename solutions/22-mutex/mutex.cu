#include <climits>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kLoadsPerThread = 4;
constexpr int kCandidatesPerBlock = kThreads * kLoadsPerThread * 4;

// A Match as one number, with the misfit in the upper half, so that the better match is smaller.
using Key = unsigned long long;

__device__ Key key_of(unsigned misfit, unsigned index) { return Key{misfit} << 32 | index; }

// The best of this thread's share of a block. All its loads are in flight before the first is used.
__device__ Key thread_best(const unsigned* __restrict__ misfits, unsigned first, std::size_t n) {
  if (first + kCandidatesPerBlock > n) {
    Key best = ULLONG_MAX;
    // Unrolled, or the whole launch would end by waiting for this one block's loads in turn.
#pragma unroll
    for (int step = 0; step < kCandidatesPerBlock; step += kThreads) {
      const unsigned i = first + step + threadIdx.x;
      best = min(best, key_of(i < n ? misfits[i] : UINT_MAX, i));
    }
    return best;
  }
  uint4 loaded[kLoadsPerThread];
  for (int k = 0; k < kLoadsPerThread; ++k) {
    loaded[k] = reinterpret_cast<const uint4*>(misfits + first)[k * kThreads + threadIdx.x];
  }
  // Indices rise, so a later candidate is better only if its misfit is lower: 32 bits suffice.
  unsigned lowest = UINT_MAX;
  unsigned offset = 0;
  for (int k = 0; k < kLoadsPerThread; ++k) {
    const unsigned four[] = {loaded[k].x, loaded[k].y, loaded[k].z, loaded[k].w};
    for (int j = 0; j < 4; ++j) {
      if (four[j] < lowest) offset = 4 * k * kThreads + j;
      lowest = min(lowest, four[j]);
    }
  }
  return key_of(lowest, first + 4 * threadIdx.x + offset);
}

__global__ void find_best(Args args) {
  Key best = thread_best(args.misfits, blockIdx.x * kCandidatesPerBlock, args.n);
  for (int distance = 16; distance > 0; distance /= 2)
    best = min(best, __shfl_down_sync(0xffffffff, best, distance));

  __shared__ Key warp_bests[kThreads / 32];
  if (threadIdx.x % 32 == 0) warp_bests[threadIdx.x / 32] = best;
  __syncthreads();

  if (threadIdx.x == 0) {
    for (const Key each : warp_bests) best = min(best, each);
    atomicMin(reinterpret_cast<Key*>(args.best), best);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.best, 0xff, sizeof *args.best, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kCandidatesPerBlock - 1) / kCandidatesPerBlock;
  find_best<<<blocks, kThreads, 0, stream>>>(args);
}
