// Steps by the block's width from a grid-wide index, so blocks overlap and the end is never
// reached.
//
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerThread = 32;

__global__ void detect_power(Args args) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (int step = 0; step < kSamplesPerThread; ++step) {
    const std::size_t i = thread + step * blockDim.x;
    if (i >= args.n) return;
    const float re = args.in_phase[i];
    const float im = args.quadrature[i];
    args.power[i] = args.gain * (re * re + im * im);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  constexpr int kSamplesPerBlock = kThreads * kSamplesPerThread;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  detect_power<<<blocks, kThreads, 0, stream>>>(args);
}
