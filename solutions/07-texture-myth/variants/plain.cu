// Ordinary loads.
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void detect_onsets(const float* samples, float* change, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float now = samples[i];
  float sum = 0;
  for (int lag = 1; lag <= kLags; ++lag) sum += fabsf(samples[i + lag] - now);
  change[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  detect_onsets<<<blocks, kThreads, 0, stream>>>(args.samples, args.change, args.n);
}
