// Each block adds to the total with no atomic.
// expect: wrong_answer
// simulator: race

#include "lesson.h"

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
    *args.total += block_sum;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n > 0) sum<<<256, 256, 0, stream>>>(args);
}
