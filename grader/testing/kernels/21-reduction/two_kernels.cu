// Two kernels, with scratch memory from cudaMallocAsync between them.
// expect: passed
#include <cub/block/block_reduce.cuh>

#include "lesson.h"

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;

template <class Sample>
__global__ void sum(const Sample* samples, std::size_t n, long long* sums) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads)
    own += samples[i];
  own = cub::BlockReduce<long long, kThreads>().Sum(own);
  if (threadIdx.x == 0) sums[blockIdx.x] = own;
}

void solve(const Args& args, cudaStream_t stream) {
  long long* sums = nullptr;
  cudaMallocAsync(&sums, kBlocks * sizeof *sums, stream);
  sum<<<kBlocks, kThreads, 0, stream>>>(args.samples, args.n, sums);
  sum<<<1, kThreads, 0, stream>>>(sums, kBlocks, args.total);
  cudaFreeAsync(sums, stream);
}
