// The answer is right, and only memcheck sees the read.
// expect: runtime_error

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float x = i <= args.n ? static_cast<const volatile float*>(args.x)[i] : 0;
  if (i < args.n) args.out[i] = args.a * x + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
