// A cheaper way to reduce the angle, followed by the same polynomial.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void synthesise(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const float half_turns = args.phases[i] * 0.318309886f;
  const float brightness = args.brightnesses[i];

  float size = 1;
  float sum = 0;
  for (int h = 1; h <= kHarmonics; ++h) {
    size *= brightness;
    sum += args.amplitudes[h - 1] * size * sinpif(h * half_turns);
  }
  args.sound[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  synthesise<<<blocks, kThreads, 0, stream>>>(args);
}
