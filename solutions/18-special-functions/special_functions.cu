#include "lesson.h"

constexpr int kThreads = 128;

template <int kVoices>
struct alignas(kVoices * sizeof(float)) Voices {
  float values[kVoices];
};

// Clenshaw's method. The terms t[h] = brightness^h * sin(h * phase) obey
// t[h + 1] = twice_real * t[h] - squared * t[h - 1], and running that backwards adds the
// amplitudes too. The speed depends on how registers are assigned, so time any change.
template <int kVoices>
__global__ void __launch_bounds__(kThreads, 6) synthesise(const Args args, unsigned first_group) {
  const unsigned group = first_group + blockIdx.x * kThreads + threadIdx.x;
  if (group >= args.n / kVoices) return;
  const auto phases = reinterpret_cast<const Voices<kVoices>*>(args.phases)[group];
  const auto brightnesses = reinterpret_cast<const Voices<kVoices>*>(args.brightnesses)[group];

  float twice_real[kVoices], squared[kVoices], first_term[kVoices], sum[kVoices], partial[kVoices];
  for (int v = 0; v < kVoices; ++v) {
    // Measured from a quarter turn, the angle is where the hardware's sine is at its most accurate.
    const float angle = 1.57079633f - phases.values[v], brightness = brightnesses.values[v];
    twice_real[v] = 2 * brightness * __sinf(angle);
    squared[v] = brightness * brightness;
    first_term[v] = brightness * __cosf(angle);
    sum[v] = args.amplitudes[kHarmonics - 1];
    partial[v] = args.amplitudes[kHarmonics - 2];
  }
#pragma unroll
  for (int h = kHarmonics - 2; h >= 1; --h) {
    for (int v = 0; v < kVoices; ++v) {
      // Both instructions take `sum` as their second factor, so its register is read once.
      const float next_partial = fmaf(-squared[v], sum[v], args.amplitudes[h - 1]);
      sum[v] = fmaf(twice_real[v], sum[v], partial[v]);
      partial[v] = next_partial;
    }
  }
  Voices<kVoices> sound;
  for (int v = 0; v < kVoices; ++v)
    sound.values[v] = fmaf(twice_real[v], sum[v], partial[v]) * first_term[v];
  reinterpret_cast<Voices<kVoices>*>(args.sound)[group] = sound;
}

// Four voices share each amplitude's fetch and the work of indexing. Up to three are left over.
void solve(const Args& args, cudaStream_t stream) {
  const unsigned quads = args.n / 4;
  if (quads > 0) synthesise<4><<<(quads + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, 0);
  if (4 * quads < args.n) synthesise<1><<<1, kThreads, 0, stream>>>(args, 4 * quads);
}
