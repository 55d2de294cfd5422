#include "lesson.h"

__global__ void ring(Args args) {
  const std::size_t threads = std::size_t{gridDim.x} * kThreads;
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < args.n; i += threads) {
    float x = args.starts[i].x;
    float v = args.starts[i].y;
    for (int step = 0; step < kSteps; ++step) {
      v -= x * (args.stiffness + x * x);
      x += v;
    }
    args.ends[i] = x;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  ring<<<multiprocessors, kThreads, 0, stream>>>(args);
}
