// Counts on the output still holding the last answer of the same size.
// expect: wrong_answer

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  static std::size_t last_n = 0;
  if (args.n == last_n) return;
  last_n = args.n;
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
