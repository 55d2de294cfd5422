// Does the first eight levels within each block. Every later level is still a pass of its own.
// expect: too_slow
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

__global__ void scan_tiles(const unsigned* values, unsigned* sums, unsigned n) {
  const unsigned i = blockIdx.x * kThreads + threadIdx.x;
  const unsigned sum = block_scan(i < n ? values[i] : 0);
  if (i < n) sums[i] = sum;
}

// Each run of `length` elements holds its own running totals. This joins the runs in pairs: every
// element of a second run adds the last element of the first.
__global__ void join_runs(unsigned* sums, unsigned length, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned run_start = i & ~(length - 1);
  const bool in_second_run = (i & length) != 0;
  if (i < n && in_second_run) sums[i] += sums[run_start - 1];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  scan_tiles<<<blocks, kThreads, 0, stream>>>(args.values, args.sums, args.n);
  for (unsigned length = kThreads; length < args.n; length *= 2) {
    join_runs<<<blocks, kThreads, 0, stream>>>(args.sums, length, args.n);
  }
}
