// Spreads the atomics over eight histograms in global memory. Each still gets an eighth of them.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kCopies = 8;

__device__ unsigned copies[kCopies][kLevels];

__global__ void clear_copies() { copies[blockIdx.x][threadIdx.x] = 0; }

__global__ void count_levels(const unsigned char* pixels, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&copies[blockIdx.x % kCopies][pixels[i]], 1);
}

__global__ void merge_copies(unsigned* counts) {
  unsigned count = 0;
  for (const auto& copy : copies) count += copy[threadIdx.x];
  counts[threadIdx.x] = count;
}

void solve(const Args& args, cudaStream_t stream) {
  clear_copies<<<kCopies, kLevels, 0, stream>>>();
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  if (blocks > 0) count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.n);
  merge_copies<<<1, kLevels, 0, stream>>>(args.counts);
}
