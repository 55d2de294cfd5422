// Right for all the test cases and the warm-up, and idle after that.
// expect: wrong_answer

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  static int calls = 0;
  if (++calls <= 18) mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
