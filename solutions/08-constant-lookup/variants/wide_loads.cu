// Lesson 03's cure, for a kernel that is not waiting for its global loads.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerBlock = 4 * kThreads;

__constant__ float levels[kCodes];

__device__ float mix(unsigned c) {
  return levels[c & 0xff] + levels[(c >> 8) & 0xff] + levels[(c >> 16) & 0xff] + levels[c >> 24];
}

__global__ void mix_callers(Args args) {
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first + 4 <= args.n) {
    const uint4 c = *reinterpret_cast<const uint4*>(args.codes + first);
    *reinterpret_cast<float4*>(args.mixed + first) = {mix(c.x), mix(c.y), mix(c.z), mix(c.w)};
  } else {
    for (std::size_t i = first; i < args.n; ++i)
      args.mixed[i] = mix(*reinterpret_cast<const unsigned*>(args.codes + i));
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  cudaMemcpyToSymbolAsync(levels, args.levels, sizeof levels, 0, cudaMemcpyDeviceToDevice, stream);
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
