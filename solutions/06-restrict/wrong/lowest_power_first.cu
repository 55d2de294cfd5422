// Rewritten as a sum of powers, with the coefficients taken in the wrong order.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void predistort(const float* __restrict__ samples,
                           const float* __restrict__ coefficients, float* __restrict__ bent,
                           std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = 0;
  float power = 1;
  for (int k = 0; k < kTerms; ++k) {
    value += coefficients[k] * power;
    power *= samples[i];
  }
  bent[i] = value;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
