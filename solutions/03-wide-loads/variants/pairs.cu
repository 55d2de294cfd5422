// Two bytes at a time, which leaves half of the loads.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const auto* pairs = reinterpret_cast<const std::uint16_t*>(args.echoes + bin * kEchoes);
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes / 2; ++k) {
    const unsigned pair = pairs[k];
    sum += (pair & 0xff) + (pair >> 8);
  }
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
