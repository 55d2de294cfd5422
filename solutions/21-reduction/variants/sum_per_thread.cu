// No tree: each thread of a fixed grid adds up hundreds of samples, and makes one atomic.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void sum_samples(const int* __restrict__ samples, long long* total, std::size_t n) {
  long long sum = 0;
#pragma unroll 8
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads)
    sum += samples[i];
  atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n == 0) return;
  sum_samples<<<512, kThreads, 0, stream>>>(args.samples, args.total, args.n);
}
