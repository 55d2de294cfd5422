#include "lesson.h"

constexpr int kThreads = 256;

// Each thread mixes four neighbouring samples, and moves them 16 bytes at a time.
__global__ void mix(const float* __restrict__ x, const float* __restrict__ y,
                    float* __restrict__ out, float a, std::size_t n) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * kThreads + threadIdx.x);
  if (first + 4 <= n) {
    const float4 xs = *reinterpret_cast<const float4*>(x + first);
    const float4 ys = *reinterpret_cast<const float4*>(y + first);
    *reinterpret_cast<float4*>(out + first) = {a * xs.x + ys.x, a * xs.y + ys.y, a * xs.z + ys.z,
                                               a * xs.w + ys.w};
  } else {
    for (std::size_t i = first; i < n; ++i) out[i] = a * x[i] + y[i];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + 4 * kThreads - 1) / (4 * kThreads);
  mix<<<blocks, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
