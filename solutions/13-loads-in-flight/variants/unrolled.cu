// Unrolling makes eight copies of load, wait and store. No load may move ahead of a store.
// expect: too_slow
#include "lesson.h"

__global__ void calibrate(Args args) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
#pragma unroll 8
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < args.n; i += threads) {
    args.calibrated[i] = args.gain * args.raw[i] + args.offset;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  calibrate<<<multiprocessors, kThreads, 0, stream>>>(args);
}
