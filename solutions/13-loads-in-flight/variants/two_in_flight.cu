// Two loads at a time, which is still far too few bytes to cover the latency.
// expect: too_slow
#include "lesson.h"

constexpr int kInFlight = 2;

__global__ void calibrate(Args args) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
  for (std::size_t first = blockIdx.x * kThreads + threadIdx.x; first < args.n;
       first += kInFlight * threads) {
    float raw[kInFlight];
    for (int k = 0; k < kInFlight; ++k) {
      const std::size_t i = first + k * threads;
      raw[k] = i < args.n ? args.raw[i] : 0;
    }
    for (int k = 0; k < kInFlight; ++k) {
      const std::size_t i = first + k * threads;
      if (i < args.n) args.calibrated[i] = args.gain * raw[k] + args.offset;
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  calibrate<<<multiprocessors, kThreads, 0, stream>>>(args);
}
