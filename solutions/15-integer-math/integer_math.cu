#include <bit>

#include "lesson.h"

constexpr int kThreads = 64;
constexpr int kQuadsPerThread = 4;
constexpr int kSamplesPerBlock = 4 * kQuadsPerThread * kThreads;
constexpr int kHeadroom = 6;  // Spare bits for the sum. Even the longest period leaves this many.

// Makes kCount neighbouring samples. With the steps scaled so that a period is 2^32, overflow takes
// the remainder at no cost. A shift by a constant and an addition are one instruction.
template <int kCount>
__device__ void add_tones(const Args& scaled, unsigned first, std::uint32_t (&sums)[kCount]) {
  const std::uint32_t time = static_cast<std::uint32_t>(scaled.start) + first;
#pragma unroll
  for (int t = 0; t < kTones; ++t) {
    std::uint32_t phase = scaled.steps[t] * time;
    for (int j = 0; j < kCount; ++j, phase += scaled.steps[t]) sums[j] += phase >> kHeadroom;
  }
}

// The longest period needs no last shift, which saves an instruction for each sample.
template <bool kLongestPeriod>
__global__ void __launch_bounds__(kThreads) generate(const Args scaled, int shift) {
  const int last_shift = kLongestPeriod ? 0 : shift;
  const unsigned first = blockIdx.x * kSamplesPerBlock;
  if (first + kSamplesPerBlock > scaled.n) {
#pragma unroll 2
    for (unsigned i = first + threadIdx.x; i < scaled.n; i += kThreads) {
      std::uint32_t sum[1] = {};
      add_tones(scaled, i, sum);
      scaled.signal[i] = sum[0] >> last_shift;
    }
    return;
  }
  // With no branch between them, all these samples share one fetch of the steps.
  const unsigned own = first + 4 * threadIdx.x;
  auto* quads = reinterpret_cast<uint4*>(scaled.signal + own);
#pragma unroll
  for (int k = 0; k < kQuadsPerThread; ++k) {
    std::uint32_t sums[4] = {};
    add_tones(scaled, own + 4 * k * kThreads, sums);
    for (std::uint32_t& sum : sums) sum >>= last_shift;
    quads[k * kThreads] = {sums[0], sums[1], sums[2], sums[3]};
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const int scale = 32 - std::countr_zero(args.period);
  Args scaled = args;
  for (std::uint32_t& step : scaled.steps) step <<= scale;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  const auto kernel = scale == kHeadroom ? generate<true> : generate<false>;
  kernel<<<blocks, kThreads, 0, stream>>>(scaled, scale - kHeadroom);
}
