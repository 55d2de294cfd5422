#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kQuadsPerThread = 2;
constexpr int kSamplesPerBlock = 4 * kQuadsPerThread * kThreads;

__device__ float change_at(const float* samples) {
  float sum = fabsf(samples[1] - samples[0]);
  for (int lag = 2; lag <= kLags; ++lag) sum += fabsf(samples[lag] - samples[0]);
  return sum;
}

// Four neighbouring results need 20 samples between them: five wide loads, where there were 68.
__device__ float4 changes_at(const float4* samples) {
  float window[4 + kLags];
  for (int k = 0; k <= kLags / 4; ++k) {
    const float4 four = samples[k];
    memcpy(window + 4 * k, &four, sizeof four);
  }
  return {change_at(window), change_at(window + 1), change_at(window + 2), change_at(window + 3)};
}

__global__ void detect_onsets(Args args) {
  // Block 0 takes the last samples, because a short block is slower and should start first.
  const unsigned start = ((blockIdx.x == 0 ? gridDim.x : blockIdx.x) - 1) * kSamplesPerBlock;
  const unsigned n = args.n;
  if (start + kSamplesPerBlock > n) {
#pragma unroll 1
    for (unsigned i = start + threadIdx.x; i < n; i += kThreads)
      args.change[i] = change_at(args.samples + i);
    return;
  }
  const auto* samples = reinterpret_cast<const float4*>(args.samples + start) + threadIdx.x;
  auto* change = reinterpret_cast<float4*>(args.change + start) + threadIdx.x;

  // The stores come last, so that no load has to wait for one.
  float4 results[kQuadsPerThread];
  for (int k = 0; k < kQuadsPerThread; ++k) results[k] = changes_at(samples + k * kThreads);
  for (int k = 0; k < kQuadsPerThread; ++k) change[k * kThreads] = results[k];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  detect_onsets<<<blocks, kThreads, 0, stream>>>(args);
}
