// The last thread stores all 16 of its bytes, past the end of the output.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBinsPerThread = 16;
constexpr int kBinsPerBlock = kThreads * kBinsPerThread;

// The alignment is what lets the compiler move one of these in a single instruction.
struct alignas(16) Bins {
  std::uint8_t values[kBinsPerThread];
};

__global__ void average_sweeps(Args args) {
  const std::size_t first = kBinsPerThread * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first >= args.n) return;

  unsigned sums[kBinsPerThread] = {};
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const Bins echoes = *reinterpret_cast<const Bins*>(args.echoes + sweep * args.pitch + first);
    for (int k = 0; k < kBinsPerThread; ++k) sums[k] += echoes.values[k];
  }

  Bins mean;
  for (int k = 0; k < kBinsPerThread; ++k) mean.values[k] = (sums[k] + kSweeps / 2) / kSweeps;
  *reinterpret_cast<Bins*>(args.mean + first) = mean;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kBinsPerBlock - 1) / kBinsPerBlock;
  average_sweeps<<<blocks, kThreads, 0, stream>>>(args);
}
