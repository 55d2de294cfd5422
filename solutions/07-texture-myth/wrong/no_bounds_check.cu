// A fetch past the end of a texture gives 0, and a load does not. This kernel has no bounds check.
// expect: runtime_error
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void detect_onsets(const float* samples, float* change, int n) {
  __shared__ float tile[kThreads + kLags];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = samples[i];
  if (threadIdx.x < kLags) tile[kThreads + threadIdx.x] = samples[i + kThreads];
  __syncthreads();

  if (i >= n) return;
  const float now = tile[threadIdx.x];
  float sum = 0;
  for (int lag = 1; lag <= kLags; ++lag) sum += fabsf(tile[threadIdx.x + lag] - now);
  change[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  detect_onsets<<<blocks, kThreads, 0, stream>>>(args.samples, args.change, args.n);
}
