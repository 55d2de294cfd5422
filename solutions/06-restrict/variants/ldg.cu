// A read-only load is a promise too: that nothing in this kernel writes to that address.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void predistort(const float* samples, const float* coefficients, float* bent,
                           std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  bent[i] = __ldg(coefficients);
  for (int k = 1; k < kTerms; ++k) bent[i] = bent[i] * __ldg(samples + i) + __ldg(coefficients + k);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
