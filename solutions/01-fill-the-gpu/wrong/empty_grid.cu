// Launches zero blocks when n is 0, which CUDA refuses.
// expect: runtime_error
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void mix(const float* x, const float* y, float* out, float a, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a * x[i] + y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  mix<<<blocks, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
