// Lesson 06's cure. Each load still comes after the loop's own test, and so after a store.
// expect: too_slow
#include "lesson.h"

__global__ void calibrate(Args args, const float* __restrict__ raw, float* __restrict__ out) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
#pragma unroll 8
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < args.n; i += threads) {
    out[i] = args.gain * raw[i] + args.offset;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  calibrate<<<multiprocessors, kThreads, 0, stream>>>(args, args.raw, args.calibrated);
}
