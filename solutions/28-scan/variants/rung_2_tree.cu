// A tree that makes only 2n additions. Its first and last levels still touch every sector.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

// Adds the element `distance` back to every (2 * distance)th element, from `first` on.
__global__ void add_level(unsigned* sums, unsigned first, unsigned distance, unsigned count) {
  const unsigned k = blockIdx.x * kThreads + threadIdx.x;
  if (k >= count) return;
  const unsigned i = first + k * 2 * distance;
  sums[i] += sums[i - distance];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  cudaMemcpyAsync(args.sums, args.values, args.n * sizeof *args.sums, cudaMemcpyDeviceToDevice,
                  stream);
  const auto launch_level = [&](unsigned first, unsigned distance) {
    if (first >= args.n) return;
    const unsigned count = (args.n - 1 - first) / (2 * distance) + 1;
    const unsigned blocks = (count + kThreads - 1) / kThreads;
    add_level<<<blocks, kThreads, 0, stream>>>(args.sums, first, distance, count);
  };
  // The way up forms the sums of ever longer runs. The way down fills in the elements between.
  unsigned distance = 1;
  for (; distance < args.n; distance *= 2) launch_level(2 * distance - 1, distance);
  for (; distance > 0; distance /= 2) launch_level(3 * distance - 1, distance);
}
