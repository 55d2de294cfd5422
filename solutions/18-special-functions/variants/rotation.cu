// One sine and one cosine, and then a complex multiplication for each harmonic.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void synthesise(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const float phase = args.phases[i];
  const float brightness = args.brightnesses[i];

  const float2 turn{brightness * cosf(phase), brightness * sinf(phase)};
  float2 power = turn;
  float sum = 0;
  for (int h = 1; h <= kHarmonics; ++h) {
    sum += args.amplitudes[h - 1] * power.y;
    power = {power.x * turn.x - power.y * turn.y, power.x * turn.y + power.y * turn.x};
  }
  args.sound[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  synthesise<<<blocks, kThreads, 0, stream>>>(args);
}
