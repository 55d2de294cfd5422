// The same 32 loads, through the read-only cache.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const std::uint8_t* echoes = args.echoes + bin * kEchoes;
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes; ++k) sum += __ldg(echoes + k);
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
