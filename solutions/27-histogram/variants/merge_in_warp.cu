// The lanes of a warp that hold the same level make one atomic between them.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void count_levels(const unsigned char* pixels, unsigned* counts, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int level = i < n ? pixels[i] : -1;
  const unsigned equal_lanes = __match_any_sync(0xffffffff, level);
  const bool is_first = __ffs(equal_lanes) - 1 == threadIdx.x % 32;
  if (is_first && level >= 0) atomicAdd(&counts[level], __popc(equal_lanes));
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.counts, args.n);
}
