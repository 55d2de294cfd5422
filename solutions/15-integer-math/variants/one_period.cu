// Keeps the remainder, and copies the first period to the others. The timed signal has only one.
// expect: too_slow
#include <algorithm>

#include "lesson.h"

constexpr int kThreads = 256;

__global__ void generate(const Args args, std::size_t span) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= span) return;
  const std::uint64_t time = args.start + i;
  std::uint32_t sum = 0;
  for (int t = 0; t < kTones; ++t) sum += args.steps[t] * time % args.period;
  for (std::size_t j = i; j < args.n; j += span) args.signal[j] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const std::size_t span = std::min<std::size_t>(args.n, args.period);
  generate<<<(span + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, span);
}
