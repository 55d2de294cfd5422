// Fewer threads with more byte loads each: the number of loads is what it was.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBinsPerThread = 16;
constexpr int kBinsPerBlock = kThreads * kBinsPerThread;

__global__ void average_sweeps(Args args) {
  const std::size_t first = kBinsPerThread * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  for (std::size_t bin = first; bin < first + kBinsPerThread && bin < args.n; ++bin) {
    unsigned sum = kSweeps / 2;
    for (int sweep = 0; sweep < kSweeps; ++sweep) sum += args.echoes[sweep * args.pitch + bin];
    args.mean[bin] = sum / kSweeps;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kBinsPerBlock - 1) / kBinsPerBlock;
  average_sweeps<<<blocks, kThreads, 0, stream>>>(args);
}
