// Two loads of 16 bytes in place of 32 loads of one.
#include "lesson.h"

constexpr int kThreads = 256;

// The alignment is what lets the compiler move one of these in a single instruction.
struct alignas(16) Packet {
  std::uint8_t echoes[16];
};

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const auto* packets = reinterpret_cast<const Packet*>(args.echoes + bin * kEchoes);
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes / 16; ++k) {
    const Packet packet = packets[k];
    for (const std::uint8_t echo : packet.echoes) sum += echo;
  }
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
