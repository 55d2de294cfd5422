// Writes one element before the output.
// expect: wrong_answer

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
  if (i == 0) args.out[-1] = 0;
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
