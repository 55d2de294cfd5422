// The plain cure, with 16 pixels in each load.
// expect: passed
#include <initializer_list>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 8;

__global__ void count_levels(const unsigned char* pixels, unsigned* counts, std::size_t n) {
  __shared__ unsigned bins[kLevels];
  for (int level = threadIdx.x; level < kLevels; level += kThreads) bins[level] = 0;
  __syncthreads();

  const std::size_t first = blockIdx.x * kThreads + threadIdx.x;
  for (std::size_t i = first; i < n / 16; i += gridDim.x * kThreads) {
    const uint4 sixteen = reinterpret_cast<const uint4*>(pixels)[i];
    for (const unsigned word : {sixteen.x, sixteen.y, sixteen.z, sixteen.w}) {
      for (int shift = 0; shift < 32; shift += 8) atomicAdd(&bins[(word >> shift) & 0xff], 1);
    }
  }
  if (first < n % 16) atomicAdd(&bins[pixels[n - 1 - first]], 1);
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
