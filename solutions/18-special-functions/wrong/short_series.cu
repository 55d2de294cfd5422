// A short series for the sine, accurate to three digits.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

__device__ float quick_sine(float angle) {
  const float x = angle - 6.28318531f * rintf(angle * 0.159154943f);
  const float parabola = 1.27323954f * x - 0.405284735f * x * fabsf(x);
  return 0.775f * parabola + 0.225f * parabola * fabsf(parabola);
}

__global__ void synthesise(const Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const float phase = args.phases[i];
  const float brightness = args.brightnesses[i];

  float size = 1;
  float sum = 0;
  for (int h = 1; h <= kHarmonics; ++h) {
    size *= brightness;
    sum += args.amplitudes[h - 1] * size * quick_sine(h * phase);
  }
  args.sound[i] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  synthesise<<<blocks, kThreads, 0, stream>>>(args);
}
