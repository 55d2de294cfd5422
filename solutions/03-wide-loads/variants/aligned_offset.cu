// Promises the alignment of each bin's own address. The compiler still keeps the 32 loads.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const std::uint8_t* echoes =
      static_cast<const std::uint8_t*>(__builtin_assume_aligned(args.echoes + bin * kEchoes, 32));
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes; ++k) sum += echoes[k];
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
