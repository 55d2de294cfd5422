#include <bit>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerThread = 16;
constexpr int kSamplesPerBlock = kThreads * kSamplesPerThread;
constexpr int kHeadroom = 6;  // Spare bits for the sum. Even the longest period leaves this many.

// With the time scaled so that a period is 2^32, overflow takes the remainder for nothing. A shift
// by a constant and an add are one instruction, on another pipe than the multiply.
__global__ void generate(const Args args, int scale) {
  for (int k = 0; k < kSamplesPerThread; ++k) {
    const std::size_t i = std::size_t{blockIdx.x} * kSamplesPerBlock + k * kThreads + threadIdx.x;
    const std::uint32_t time = static_cast<std::uint32_t>(args.start + i) << scale;
    std::uint32_t sum = 0;
    for (int t = 0; t < kTones; ++t) sum += (args.steps[t] * time) >> kHeadroom;
    if (i < args.n) args.signal[i] = sum >> (scale - kHeadroom);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  generate<<<blocks, kThreads, 0, stream>>>(args, 32 - std::countr_zero(args.period));
}
