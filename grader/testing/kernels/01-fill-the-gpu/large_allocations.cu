// Allocates and frees output-sized memory on every call, in both ways.
// expect: passed

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  float* pooled = nullptr;
  float* plain = nullptr;
  cudaMallocAsync(&pooled, (args.n + 1) * sizeof(float), stream);
  cudaMalloc(&plain, (args.n + 1) * sizeof(float));
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
  cudaFreeAsync(pooled, stream);
  cudaFree(plain);
}
