// No conversions are left, and all the arithmetic is still in double precision.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

__global__ void shape_pulses(Args args) {
  const std::size_t trace = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (trace >= args.n) return;

  double states[kStages] = {};
  float height = 0;
#pragma unroll 4
  for (int k = 0; k < kTraceLength; ++k) {
    double input = args.samples[k * args.n + trace];
    for (double& state : states) {
      state = 0.7 * state + 0.3 * input;
      input = state;
    }
    height = fmaxf(height, static_cast<float>(input));
  }
  args.heights[trace] = height;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  shape_pulses<<<blocks, kThreads, 0, stream>>>(args);
}
