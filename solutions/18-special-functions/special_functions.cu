#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kVoicesPerBlock = 4 * kThreads;

// Clenshaw's method. The terms t[h] = brightness^h * sin(h * phase) obey
// t[h + 1] = twice_real * t[h] - squared * t[h - 1], and running that backwards adds the
// amplitudes too.
__device__ float sound_of(float phase, float brightness, const Args& args) {
  // Measured from a quarter turn, the angle is where the hardware's sine is at its most accurate.
  const float angle = 1.57079633f - phase;
  const float twice_real = 2 * brightness * __sinf(angle);
  const float squared = brightness * brightness;
  float next = args.amplitudes[kHarmonics - 1];
  float after = 0;
#pragma unroll
  for (int h = kHarmonics - 1; h >= 1; --h) {
    const float now = fmaf(twice_real, next, fmaf(-squared, after, args.amplitudes[h - 1]));
    after = next;
    next = now;
  }
  return next * brightness * __cosf(angle);
}

// Four voices share each amplitude's fetch and the work of indexing. Asking for only four blocks
// on an SM lets the compiler spend more registers on them.
__global__ void __launch_bounds__(kThreads, 4) synthesise(const Args args) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first + 4 <= args.n) {
    const float4 p = *reinterpret_cast<const float4*>(args.phases + first);
    const float4 b = *reinterpret_cast<const float4*>(args.brightnesses + first);
    *reinterpret_cast<float4*>(args.sound + first) = {
        sound_of(p.x, b.x, args), sound_of(p.y, b.y, args), sound_of(p.z, b.z, args),
        sound_of(p.w, b.w, args)};
  } else {
#pragma unroll 1
    for (std::size_t i = first; i < args.n; ++i)
      args.sound[i] = sound_of(args.phases[i], args.brightnesses[i], args);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kVoicesPerBlock - 1) / kVoicesPerBlock;
  synthesise<<<blocks, kThreads, 0, stream>>>(args);
}
