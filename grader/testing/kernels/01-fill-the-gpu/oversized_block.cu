// The launch is refused, and nothing runs.
// expect: runtime_error

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 2048 + 1, 2048, 0, stream>>>(args);
}
