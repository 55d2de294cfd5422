// Rounds the number of blocks up, and lets the extra threads go past the end.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void mix(const float* x, const float* y, float* out, float a, std::size_t) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = a * x[i] + y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  mix<<<blocks, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
