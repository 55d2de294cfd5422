// No loop at all: one sample for each thread.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerThread = 1;

__global__ void detect_power(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const float re = args.in_phase[i];
  const float im = args.quadrature[i];
  args.power[i] = args.gain * (re * re + im * im);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  constexpr int kSamplesPerBlock = kThreads * kSamplesPerThread;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  detect_power<<<blocks, kThreads, 0, stream>>>(args);
}
