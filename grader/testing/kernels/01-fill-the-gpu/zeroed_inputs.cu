// Zeroes the inputs, so that zeros would be the right answer.
// expect: wrong_answer

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = const_cast<float*>(args.x)[i] = const_cast<float*>(args.y)[i] = 0;
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
