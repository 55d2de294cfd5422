// Waits for an asynchronous copy at a cuda::barrier, which synccheck misjudges.
// expect: passed or too_slow
// simulator: right

#include <cooperative_groups.h>

#include <cuda/barrier>

#include "lesson.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void filter(const __grid_constant__ Args args) {
  __shared__ float tile[256 + kTaps];
  const std::size_t first = std::size_t{blockIdx.x} * 256;
  const int count = min(std::size_t{256 + kTaps}, args.n + kTaps - first);

  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, 256);
  block.sync();
  cuda::memcpy_async(block, tile, args.samples + first, sizeof(float) * count, barrier);
  barrier.arrive_and_wait();

  float sum = 0;
  for (int k = 0; k < kTaps; ++k) sum += args.taps[k] * tile[threadIdx.x + k];
  if (first + threadIdx.x < args.n) args.filtered[first + threadIdx.x] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) filter<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
