// One pass, in which each tile waits for the finished sum of the tile before it.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 1024;
constexpr unsigned long long kReady = 1ull << 32;

// The sum over this thread and all lower ones of the block.
__device__ unsigned block_scan(unsigned value) {
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int distance = 1; distance < 32; distance *= 2) {
    const unsigned lower = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += lower;
  }
  __shared__ unsigned warp_sums[kThreads / 32];
  if (lane == 31) warp_sums[warp] = value;
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) value += warp_sums[earlier];
  return value;
}

// A link holds the sum from the start to the end of its tile, and kReady once that is known.
__global__ void __launch_bounds__(kThreads)
    scan_tiles(const unsigned* values, unsigned* sums, unsigned* next_tile,
               volatile unsigned long long* links, unsigned n) {
  __shared__ unsigned tile, before;
  if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
  __syncthreads();

  const unsigned i = tile * kThreads + threadIdx.x;
  const unsigned sum = block_scan(i < n ? values[i] : 0);
  if (threadIdx.x == kThreads - 1) {
    unsigned long long link = tile == 0 ? kReady : 0;
    while (link < kReady) link = links[tile - 1];
    before = static_cast<unsigned>(link);
    links[tile] = kReady | (before + sum);
  }
  __syncthreads();
  if (i < n) sums[i] = before + sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned tiles = (args.n + kThreads - 1) / kThreads;
  // The first 64-bit word is for the counter.
  auto* words = reinterpret_cast<unsigned long long*>(args.scratch);
  cudaMemsetAsync(words, 0, (1 + tiles) * sizeof *words, stream);
  scan_tiles<<<tiles, kThreads, 0, stream>>>(args.values, args.sums, args.scratch, words + 1,
                                             args.n);
}
