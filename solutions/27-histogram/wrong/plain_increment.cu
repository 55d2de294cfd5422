// Uses ++ on the block's bins, which its threads still share.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 8;

__global__ void count_levels(const unsigned char* pixels, unsigned* counts, std::size_t n) {
  __shared__ unsigned bins[kLevels];
  for (int level = threadIdx.x; level < kLevels; level += kThreads) bins[level] = 0;
  __syncthreads();

  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    ++bins[pixels[i]];
  }
  __syncthreads();

  for (int level = threadIdx.x; level < kLevels; level += kThreads) {
    atomicAdd(&counts[level], bins[level]);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
  int device = 0, multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  const int blocks = multiprocessors * kBlocksPerMultiprocessor;
  count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.counts, args.n);
}
