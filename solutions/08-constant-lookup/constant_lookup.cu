#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerBlock = 4 * kThreads;

// The four callers' codes are the bytes of one word.
__device__ float mix(unsigned c, const float* levels) {
  return levels[c & 0xff] + levels[(c >> 8) & 0xff] + levels[(c >> 16) & 0xff] + levels[c >> 24];
}

__global__ void mix_callers(Args args) {
  const auto* codes = reinterpret_cast<const unsigned*>(args.codes);
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  const bool has_four = first + 4 <= args.n;
  // Asked for before the barrier, the codes travel while the table is being copied.
  const uint4 c = has_four ? *reinterpret_cast<const uint4*>(codes + first) : uint4{};

  __shared__ float levels[kCodes];
  static_assert(kThreads == kCodes);
  levels[threadIdx.x] = args.levels[threadIdx.x];
  __syncthreads();

  if (has_four) {
    *reinterpret_cast<float4*>(args.mixed + first) = {mix(c.x, levels), mix(c.y, levels),
                                                      mix(c.z, levels), mix(c.w, levels)};
  } else {
    for (std::size_t i = first; i < args.n; ++i) args.mixed[i] = mix(codes[i], levels);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
