#include "lesson.h"

constexpr int kThreads = 256;

__global__ void average_sweeps(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  unsigned sum = kSweeps / 2;
  for (int sweep = 0; sweep < kSweeps; ++sweep) sum += args.echoes[sweep * args.pitch + bin];
  args.mean[bin] = sum / kSweeps;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_sweeps<<<blocks, kThreads, 0, stream>>>(args);
}
