// Four bytes at a time, which is most of the cure.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const auto* words = reinterpret_cast<const uchar4*>(args.echoes + bin * kEchoes);
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes / 4; ++k) {
    const uchar4 four = words[k];
    sum += four.x + four.y + four.z + four.w;
  }
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
