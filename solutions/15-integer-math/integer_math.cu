#include <bit>

#include "lesson.h"

constexpr int kThreads = 64;
constexpr int kQuadsPerThread = 4;
constexpr int kSamplesPerBlock = 4 * kQuadsPerThread * kThreads;
constexpr int kHeadroom = 6;  // Spare bits for the sum. Even the longest period leaves this many.

// With the steps scaled so that a period is 2^32, overflow takes the remainder at no cost. A shift
// by a constant and an add are one instruction, on another pipe than the multiply.
__global__ void __launch_bounds__(kThreads) generate(const Args scaled, int last_shift) {
  const auto sample = [&](unsigned i) {
    const std::uint32_t time = static_cast<std::uint32_t>(scaled.start) + i;
    std::uint32_t sum = 0;
    for (int t = 0; t < kTones; ++t) sum += (scaled.steps[t] * time) >> kHeadroom;
    return sum >> last_shift;
  };

  const unsigned first = blockIdx.x * kSamplesPerBlock;
  if (first + kSamplesPerBlock > scaled.n) {
#pragma unroll 2
    for (unsigned i = first + threadIdx.x; i < scaled.n; i += kThreads)
      scaled.signal[i] = sample(i);
    return;
  }
  // With no branch between them, all these samples share one fetch of the steps.
  const unsigned own = first + 4 * threadIdx.x;
  auto* quads = reinterpret_cast<uint4*>(scaled.signal + own);
#pragma unroll
  for (int k = 0; k < kQuadsPerThread; ++k) {
    const unsigned i = own + 4 * k * kThreads;
    quads[k * kThreads] = {sample(i), sample(i + 1), sample(i + 2), sample(i + 3)};
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const int scale = 32 - std::countr_zero(args.period);
  Args scaled = args;
  for (std::uint32_t& step : scaled.steps) step <<= scale;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  generate<<<blocks, kThreads, 0, stream>>>(scaled, scale - kHeadroom);
}
