// Moves the atomics into shared memory, where a block's threads still wait for one another.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

// CUDA adds 64-bit integers atomically only as unsigned, which gives the same bits.
__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum_samples(const int* samples, long long* total, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  __shared__ long long block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();
  if (i < n) add_to(&block_sum, samples[i]);
  __syncthreads();
  if (threadIdx.x == 0) add_to(total, block_sum);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  sum_samples<<<blocks, kThreads, 0, stream>>>(args.samples, args.total, args.n);
}
