#include "lesson.h"

// Four chains just cover the latency. Twelve leave slack, and wait for memory a third as often.
constexpr int kChains = 12;

// As v is x less the x before it, a step can do without it, and takes two instructions for three.
__global__ void ring(Args args) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
  for (std::size_t first = blockIdx.x * kThreads + threadIdx.x; first < args.n;
       first += kChains * threads) {
    float x[kChains], before[kChains];
    for (int c = 0; c < kChains; ++c) {
      const std::size_t i = first + c * threads;
      const float2 start = i < args.n ? args.starts[i] : float2{};
      x[c] = start.x;
      before[c] = start.x - start.y;
    }
#pragma unroll 8
    for (int step = 0; step < kSteps; ++step) {
      for (int c = 0; c < kChains; ++c) {
        const float next = x[c] * ((2 - args.stiffness) - x[c] * x[c]) - before[c];
        before[c] = x[c];
        x[c] = next;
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
