// Takes two steps between stores, which leaves half of the stores and of the loads after them.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void predistort(const float* samples, const float* coefficients, float* bent,
                           std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  bent[i] = coefficients[0] * samples[i] + coefficients[1];
  for (int k = 2; k < kTerms; k += 2) {
    bent[i] = (bent[i] * samples[i] + coefficients[k]) * samples[i] + coefficients[k + 1];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
