#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerBlock = 4 * kThreads;

__device__ float bend(float x, const float* __restrict__ coefficients) {
  float value = coefficients[0];
  for (int k = 1; k < kTerms; ++k) value = value * x + coefficients[k];
  return value;
}

// Four samples share each coefficient's load, and the alignment lets those loads be wide too.
__global__ void predistort(const float* __restrict__ samples,
                           const float* __restrict__ coefficients, float* __restrict__ bent,
                           std::size_t n) {
  const auto* terms = static_cast<const float*>(__builtin_assume_aligned(coefficients, 16));
  const std::size_t first = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first + 4 <= n) {
    const float4 x = *reinterpret_cast<const float4*>(samples + first);
    *reinterpret_cast<float4*>(bent + first) = {bend(x.x, terms), bend(x.y, terms),
                                                bend(x.z, terms), bend(x.w, terms)};
  } else {
    for (std::size_t i = first; i < n; ++i) bent[i] = bend(samples[i], terms);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
