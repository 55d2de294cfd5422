#include "lesson.h"

constexpr int kThreads = 256;

__device__ float power_of(float re, float im, float gain) { return gain * (re * re + im * im); }

// Each thread takes four samples in one 16-byte access, so a warp moves 512 adjacent bytes at once.
__global__ void detect_power(Args args) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * kThreads + threadIdx.x);
  if (first + 4 <= args.n) {
    const float4 re = *reinterpret_cast<const float4*>(args.in_phase + first);
    const float4 im = *reinterpret_cast<const float4*>(args.quadrature + first);
    *reinterpret_cast<float4*>(args.power + first) = {
        power_of(re.x, im.x, args.gain), power_of(re.y, im.y, args.gain),
        power_of(re.z, im.z, args.gain), power_of(re.w, im.w, args.gain)};
  } else {
    for (std::size_t i = first; i < args.n; ++i) {
      args.power[i] = power_of(args.in_phase[i], args.quadrature[i], args.gain);
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + 4 * kThreads - 1) / (4 * kThreads);
  detect_power<<<blocks, kThreads, 0, stream>>>(args);
}
