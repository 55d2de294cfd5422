// Puts the coefficients in shared memory. The sample may still alias the result, so stores remain.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void predistort(const float* samples, const float* coefficients, float* bent,
                           std::size_t n) {
  __shared__ float terms[kTerms];
  if (threadIdx.x < kTerms) terms[threadIdx.x] = coefficients[threadIdx.x];
  __syncthreads();

  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  bent[i] = terms[0];
  for (int k = 1; k < kTerms; ++k) bent[i] = bent[i] * samples[i] + terms[k];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  predistort<<<blocks, kThreads, 0, stream>>>(args.samples, args.coefficients, args.bent, args.n);
}
