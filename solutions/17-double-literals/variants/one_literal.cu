// One double literal is enough to make the whole expression double.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

__global__ void shape_pulses(Args args) {
  const std::size_t trace = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (trace >= args.n) return;

  float states[kStages] = {};
  float height = 0;
  for (int k = 0; k < kTraceLength; ++k) {
    float input = args.samples[k * args.n + trace];
    for (float& state : states) {
      state = 0.7 * state + 0.3f * input;
      input = state;
    }
    height = fmaxf(height, input);
  }
  args.heights[trace] = height;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  shape_pulses<<<blocks, kThreads, 0, stream>>>(args);
}
