#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kQuadsPerThread = 4;
constexpr int kSamplesPerBlock = 4 * kQuadsPerThread * kThreads;

// The four callers' codes are the bytes of one word.
__device__ float mix(unsigned c, const float* levels) {
  return levels[c & 0xff] + levels[(c >> 8) & 0xff] + levels[(c >> 16) & 0xff] + levels[c >> 24];
}

__device__ float4 mix(uint4 c, const float* levels) {
  return {mix(c.x, levels), mix(c.y, levels), mix(c.z, levels), mix(c.w, levels)};
}

__global__ void mix_callers(Args args) {
  const auto* codes = reinterpret_cast<const uint4*>(args.codes);
  auto* mixed = reinterpret_cast<float4*>(args.mixed);
  const unsigned quads = args.n / 4;
  const unsigned first = blockIdx.x * kQuadsPerThread * kThreads + threadIdx.x;

  // These loads start before the barrier, so they overlap the copy of the table.
  uint4 loaded[kQuadsPerThread];
  for (int k = 0; k < kQuadsPerThread; ++k)
    loaded[k] = first + k * kThreads < quads ? codes[first + k * kThreads] : uint4{};

  __shared__ float levels[kCodes];
  static_assert(kThreads == kCodes);
  levels[threadIdx.x] = args.levels[threadIdx.x];
  __syncthreads();

  for (int k = 0; k < kQuadsPerThread; ++k) {
    if (first + k * kThreads < quads) mixed[first + k * kThreads] = mix(loaded[k], levels);
  }

  const unsigned spare = 4 * quads + first;
  if (spare < args.n)
    args.mixed[spare] = mix(reinterpret_cast<const unsigned*>(codes)[spare], levels);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
