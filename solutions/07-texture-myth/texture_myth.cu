#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerBlock = 4 * kThreads;

__device__ float change_at(const float* samples) {
  float sum = 0;
  for (int lag = 1; lag <= kLags; ++lag) sum += fabsf(samples[lag] - samples[0]);
  return sum;
}

// Four neighbouring results need 20 samples between them: five wide loads, where there were 68.
__global__ void detect_onsets(Args args) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first + 4 > args.n) {
    for (std::size_t i = first; i < args.n; ++i) args.change[i] = change_at(args.samples + i);
    return;
  }
  float window[4 + kLags];
  for (int k = 0; k < 4 + kLags; k += 4) {
    const float4 four = *reinterpret_cast<const float4*>(args.samples + first + k);
    memcpy(window + k, &four, sizeof four);
  }
  *reinterpret_cast<float4*>(args.change + first) = {change_at(window), change_at(window + 1),
                                                     change_at(window + 2), change_at(window + 3)};
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  detect_onsets<<<blocks, kThreads, 0, stream>>>(args);
}
