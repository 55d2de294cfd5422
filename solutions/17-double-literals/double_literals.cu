#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kSamplesInFlight = 8;

// The filters are linear, so every stage's factor of 0.3 can wait until the end. The compiler works
// this out, in double precision at no cost.
__host__ __device__ constexpr double gain_of(int stages) {
  return stages == 0 ? 1 : 0.3 * gain_of(stages - 1);
}
constexpr float kGain = gain_of(kStages);

__global__ void shape_pulses(Args args) {
  const std::size_t trace = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (trace >= args.n) return;

  float states[kStages] = {};
  float height = 0;
  // Each sample is replaced, as it is used, by the load of the one that is eight steps on.
  const float* next = args.samples + trace;
  float ahead[kSamplesInFlight];
  for (float& sample : ahead) {
    sample = *next;
    next += args.n;
  }
  for (int left = kTraceLength - kSamplesInFlight; left >= 0; left -= kSamplesInFlight) {
    for (float& sample : ahead) {
      float input = sample;
      if (left > 0) sample = *next;
      next += args.n;
      for (float& state : states) input = state = 0.7f * state + input;
      height = fmaxf(height, input);
    }
  }
  args.heights[trace] = kGain * height;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  shape_pulses<<<blocks, kThreads, 0, stream>>>(args);
}
