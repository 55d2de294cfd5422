#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kOutputsPerBlock = kThreads;

__global__ void filter(const Args args) {
  __shared__ float tile[kOutputsPerBlock + kTaps];
  const std::size_t start = std::size_t{blockIdx.x} * kOutputsPerBlock;
  for (int k = threadIdx.x; k < kOutputsPerBlock + kTaps; k += kThreads) {
    tile[k] = start + k < args.n + kTaps ? args.samples[start + k] : 0;
  }
  __syncthreads();

  float sum = 0;
#pragma unroll
  for (int k = 0; k < kTaps; ++k) sum += args.taps[k] * tile[threadIdx.x + k];
  if (start + threadIdx.x < args.n) args.filtered[start + threadIdx.x] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kOutputsPerBlock - 1) / kOutputsPerBlock;
  filter<<<blocks, kThreads, 0, stream>>>(args);
}
