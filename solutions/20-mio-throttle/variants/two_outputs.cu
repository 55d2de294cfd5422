// Two neighbouring outputs share each sample, which leaves half of the loads.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kOutputsPerThread = 2;
constexpr int kOutputsPerBlock = kThreads * kOutputsPerThread;

__global__ void filter(const Args args) {
  alignas(16) __shared__ float tile[kOutputsPerBlock + kTaps];
  const std::size_t start = std::size_t{blockIdx.x} * kOutputsPerBlock;
  for (int k = threadIdx.x; k < kOutputsPerBlock + kTaps; k += kThreads) {
    tile[k] = start + k < args.n + kTaps ? args.samples[start + k] : 0;
  }
  __syncthreads();

  const int first = kOutputsPerThread * threadIdx.x;
  float sums[kOutputsPerThread] = {};
#pragma unroll
  for (int k = 0; k < kTaps; ++k) {
    for (int j = 0; j < kOutputsPerThread; ++j) sums[j] += args.taps[k] * tile[first + j + k];
  }
  for (int j = 0; j < kOutputsPerThread; ++j) {
    if (start + first + j < args.n) args.filtered[start + first + j] = sums[j];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kOutputsPerBlock - 1) / kOutputsPerBlock;
  filter<<<blocks, kThreads, 0, stream>>>(args);
}
