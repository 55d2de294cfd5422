// Private bins, but a block counts only 256 pixels and then makes 256 global atomics.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void count_levels(const unsigned char* pixels, unsigned* counts, std::size_t n) {
  __shared__ unsigned bins[kLevels];
  for (int level = threadIdx.x; level < kLevels; level += kThreads) bins[level] = 0;
  __syncthreads();

  const std::size_t i = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < n) atomicAdd(&bins[pixels[i]], 1);
  __syncthreads();

  for (int level = threadIdx.x; level < kLevels; level += kThreads) {
    atomicAdd(&counts[level], bins[level]);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.counts, args.n);
}
