#include "lesson.h"

constexpr int kThreads = 256;

__global__ void count_levels(const unsigned char* pixels, unsigned* counts, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[pixels[i]], 1);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.counts, args.n);
}
