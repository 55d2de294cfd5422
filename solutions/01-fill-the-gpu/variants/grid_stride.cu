// A fixed grid that fills the card, in which each thread strides over many samples.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void mix(const float* x, const float* y, float* out, float a, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = a * x[i] + y[i];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = 8 * multiprocessors;
  mix<<<blocks, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
