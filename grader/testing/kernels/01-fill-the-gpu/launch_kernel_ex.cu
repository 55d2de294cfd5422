// Launches through cudaLaunchKernelEx.
// expect: passed or too_slow
// simulator: right

#include "lesson.h"

__global__ void mix(Args args, std::size_t first, std::size_t end) {
  const std::size_t i = first + std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < end) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = (args.n + 255) / 256;
  config.blockDim = 256;
  config.stream = stream;
  cudaLaunchKernelEx(&config, mix, args, std::size_t{0}, args.n);
}
