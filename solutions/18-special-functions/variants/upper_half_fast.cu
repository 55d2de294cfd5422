// The fast sine for the quiet upper harmonics, and the slow one for the other half.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void synthesise(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const float phase = args.phases[i];
  const float brightness = args.brightnesses[i];

  float size = 1;
  float sum = 0;
  for (int h = 1; h <= kHarmonics; ++h) {
    size *= brightness;
    const float sine = h <= kHarmonics / 2 ? sinf(h * phase) : __sinf(h * phase);
    sum += args.amplitudes[h - 1] * size * sine;
  }
  args.sound[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  synthesise<<<blocks, kThreads, 0, stream>>>(args);
}
