#include "lesson.h"

constexpr int kThreads = 64;
constexpr int kSamplesInFlight = 8;

// The filters are linear, so every stage's factor of 0.3 can be applied at the end. The compiler
// calculates this, in double precision at no cost.
__host__ __device__ constexpr double gain_of(int stages) {
  return stages == 0 ? 1 : 0.3 * gain_of(stages - 1);
}
constexpr float kGain = gain_of(kStages);

// A value for each of a thread's neighbouring traces. One instruction loads them all.
template <int kTraces>
struct alignas(kTraces * sizeof(float)) Group {
  float values[kTraces];
};

template <int kTraces>
__global__ void __launch_bounds__(kThreads) shape_pulses(Args args) {
  const unsigned groups = args.n / kTraces;
  const unsigned group = blockIdx.x * kThreads + threadIdx.x;
  if (group >= groups) return;

  float states[kTraces][kStages] = {};
  Group<kTraces> heights{};
  // Each sample is replaced, as it is used, by the load of the one that is eight steps later.
  const auto* next = reinterpret_cast<const Group<kTraces>*>(args.samples) + group;
  Group<kTraces> ahead[kSamplesInFlight];
  for (auto& samples : ahead) {
    samples = *next;
    next += groups;
  }
#pragma unroll 1
  for (int left = kTraceLength - kSamplesInFlight; left >= 0; left -= kSamplesInFlight) {
#pragma unroll
    for (auto& samples : ahead) {
      const Group<kTraces> inputs = samples;
      if (left > 0) samples = *next;
      next += groups;
      for (int t = 0; t < kTraces; ++t) {
        float input = inputs.values[t];
        for (float& state : states[t]) input = state = 0.7f * state + input;
        heights.values[t] = fmaxf(heights.values[t], input);
      }
    }
  }
  for (float& height : heights.values) height *= kGain;
  reinterpret_cast<Group<kTraces>*>(args.heights)[group] = heights;
}

template <int kTraces>
void launch(const Args& args, cudaStream_t stream) {
  const unsigned blocks = (args.n / kTraces + kThreads - 1) / kThreads;
  shape_pulses<kTraces><<<blocks, kThreads, 0, stream>>>(args);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  // With an odd number of traces, every second row is not aligned for a load of two.
  if (args.n % 2 == 0) {
    launch<2>(args, stream);
  } else {
    launch<1>(args, stream);
  }
}
