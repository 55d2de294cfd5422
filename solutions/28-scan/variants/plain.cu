// Scans each tile with shuffles, scans the tiles' totals in the same way, and adds those back.
#include "lesson.h"

constexpr int kThreads = 256;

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

__global__ void scan_tiles(const unsigned* values, unsigned* sums, unsigned* totals, unsigned n) {
  const unsigned i = blockIdx.x * kThreads + threadIdx.x;
  const unsigned sum = block_scan(i < n ? values[i] : 0);
  if (i < n) sums[i] = sum;
  if (threadIdx.x == kThreads - 1) totals[blockIdx.x] = sum;
}

__global__ void add_earlier_tiles(unsigned* sums, const unsigned* totals, unsigned n) {
  const unsigned i = blockIdx.x * kThreads + threadIdx.x;
  if (blockIdx.x > 0 && i < n) sums[i] += totals[blockIdx.x - 1];
}

void scan(const unsigned* values, unsigned* sums, unsigned* totals, unsigned n,
          cudaStream_t stream) {
  const unsigned tiles = (n + kThreads - 1) / kThreads;
  scan_tiles<<<tiles, kThreads, 0, stream>>>(values, sums, totals, n);
  if (tiles == 1) return;
  scan(totals, totals, totals + tiles, tiles, stream);
  add_earlier_tiles<<<tiles, kThreads, 0, stream>>>(sums, totals, n);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) scan(args.values, args.sums, args.scratch, args.n, stream);
}
