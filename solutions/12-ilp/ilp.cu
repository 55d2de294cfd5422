#include "lesson.h"

// Four chains are just enough for the latency. Time any change: see the walk-through.
constexpr int kChains = 8;

// v is x minus the x before it, so a step does not need it, and takes two instructions, not three.
__global__ void ring(Args args, float two_less_stiffness) {
  const unsigned n = args.n;
  const unsigned threads = gridDim.x * kThreads;
  const auto start_of = [&](unsigned i) { return i < n ? args.starts[i] : float2{}; };

  unsigned first = blockIdx.x * kThreads + threadIdx.x;
  float2 starts[kChains];
  for (int c = 0; c < kChains; ++c) starts[c] = start_of(first + c * threads);

  for (; first < n; first += kChains * threads) {
    float x[kChains], before[kChains];
    for (int c = 0; c < kChains; ++c) {
      x[c] = starts[c].x;
      before[c] = starts[c].x - starts[c].y;
      // No other warp can work while this one waits, so the next group loads during the steps.
      starts[c] = start_of(first + (kChains + c) * threads);
    }
#pragma unroll 64
    for (int step = 0; step < kSteps; ++step) {
      for (int c = 0; c < kChains; ++c) {
        const float next = x[c] * (two_less_stiffness - x[c] * x[c]) - before[c];
        before[c] = x[c];
        x[c] = next;
      }
    }
    for (int c = 0; c < kChains; ++c) {
      const unsigned i = first + c * threads;
      if (i < n) args.ends[i] = x[c];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  ring<<<multiprocessors, kThreads, 0, stream>>>(args, 2 - args.stiffness);
}
