// Shares sums within a warp with no __syncwarp. The answer is right, by luck.
// expect: wrong_answer

#include "lesson.h"

__global__ void sum(Args args) {
  __shared__ volatile long long sums[32];
  long long own = 0;
  for (std::size_t i = blockIdx.x * 32 + threadIdx.x; i < args.n; i += gridDim.x * 32)
    own += args.samples[i];
  __syncwarp();
  sums[threadIdx.x] = own;
  own += sums[threadIdx.x ^ 1];
  if (threadIdx.x % 2 == 0) atomicAdd(reinterpret_cast<unsigned long long*>(args.total), own);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  sum<<<1024, 32, 0, stream>>>(args);
}
