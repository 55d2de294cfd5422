// Ignores the stream, and waits for the whole device.
// expect: passed

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t) {
  mix<<<args.n / 256 + 1, 256>>>(args);
  cudaDeviceSynchronize();
}
