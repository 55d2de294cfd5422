// Two resonators at once, which fills half of the cycles that were spent waiting.
// expect: too_slow
#include "lesson.h"

constexpr int kChains = 2;

__global__ void ring(Args args) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
  for (std::size_t first = blockIdx.x * kThreads + threadIdx.x; first < args.n;
       first += kChains * threads) {
    float x[kChains], v[kChains];
    for (int c = 0; c < kChains; ++c) {
      const std::size_t i = first + c * threads;
      const float2 start = i < args.n ? args.starts[i] : float2{};
      x[c] = start.x;
      v[c] = start.y;
    }
    for (int step = 0; step < kSteps; ++step) {
      for (int c = 0; c < kChains; ++c) {
        v[c] -= x[c] * (args.stiffness + x[c] * x[c]);
        x[c] += v[c];
      }
    }
    for (int c = 0; c < kChains; ++c) {
      const std::size_t i = first + c * threads;
      if (i < args.n) args.ends[i] = x[c];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  ring<<<multiprocessors, kThreads, 0, stream>>>(args);
}
