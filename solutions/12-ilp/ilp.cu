#include "lesson.h"

// Four chains are just enough for the latency. Time any change: see the walk-through.
constexpr int kChains = 4;

// v is x minus the x before it, so a step does not need it, and takes two instructions, not three.
__global__ void __launch_bounds__(kThreads, 1) ring(Args args, float two_less_stiffness) {
  const unsigned n = args.n;
  const unsigned threads = gridDim.x * kThreads;
  // A load of a float2 would need neighbouring registers, and leave the compiler less choice.
  const auto* words = reinterpret_cast<const float*>(args.starts);
  const auto start_of = [&](unsigned i) {
    return i < n ? float2{words[2 * i], words[2 * i + 1]} : float2{};
  };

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
#pragma unroll 128
    for (int step = 0; step < kSteps; ++step) {
      for (int c = 0; c < kChains; ++c) {
        const float next = fmaf(x[c], fmaf(-x[c], x[c], two_less_stiffness), -before[c]);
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
