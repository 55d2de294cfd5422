// Waits for the whole grid, in a cooperative launch.
// expect: passed or too_slow
// simulator: right

#include <cooperative_groups.h>

#include "lesson.h"

__device__ long long block_sums[4096];

__global__ void sum(Args args) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own += args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);

  __shared__ long long warp_sums[8];
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x == 0) {
    long long block_sum = 0;
    for (const long long each : warp_sums) block_sum += each;
    block_sums[blockIdx.x] = block_sum;
  }

  cooperative_groups::this_grid().sync();
  if (blockIdx.x > 0 || threadIdx.x > 0) return;
  long long total = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) total += block_sums[block];
  *args.total = total;
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  int blocks_each = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, sum, 256, 0);
  Args copy = args;
  void* arguments[] = {&copy};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(sum), multiprocessors * blocks_each, 256,
                              arguments, 0, stream);
}
