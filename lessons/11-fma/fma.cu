#include "lesson.h"

constexpr int kThreads = 128;

// The first output of a radix-2 butterfly: a + w * b, in complex numbers.
__device__ float2 butterfly(float2 a, float2 w, float2 b) {
  a.x += w.x * b.x - w.y * b.y;
  a.y += w.x * b.y + w.y * b.x;
  return a;
}

__global__ void detect_tones(const Args args) {
  const std::size_t burst = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (burst >= args.n) return;

  float2 states[kResonators] = {};
#pragma unroll 4
  for (int k = 0; k < kBurstLength; ++k) {
    const char2 raw = args.samples[k * args.n + burst];
    const float2 sample = make_float2(raw.x, raw.y);
    for (int r = 0; r < kResonators; ++r) states[r] = butterfly(sample, args.poles[r], states[r]);
  }

  float loudest = 0;
  for (const float2 state : states) loudest = fmaxf(loudest, state.x * state.x + state.y * state.y);
  args.loudest[burst] = loudest;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  detect_tones<<<blocks, kThreads, 0, stream>>>(args);
}
