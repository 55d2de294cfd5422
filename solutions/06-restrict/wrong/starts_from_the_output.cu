// The local value starts from whatever the output held.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void predistort(const float* samples, const float* coefficients, float* bent,
                           std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = bent[i];
  for (int k = 0; k < kTerms; ++k) value = value * samples[i] + coefficients[k];
  bent[i] = value;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
