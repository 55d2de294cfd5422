// Narrows the multiplication, which the forum blamed, and keeps the 64-bit remainder.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void generate(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const std::uint32_t time = args.start + i;
  std::uint32_t sum = 0;
  for (int t = 0; t < kTones; ++t) sum += std::uint64_t{args.steps[t]} * time % args.period;
  args.signal[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  generate<<<blocks, kThreads, 0, stream>>>(args);
}
