// Eight blocks in place of one. Most multiprocessors still have nothing to do.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 1024;
constexpr int kBlocks = 8;

__global__ void mix(const float* x, const float* y, float* out, float a, std::size_t n) {
  for (std::size_t i = blockIdx.x * kThreads + threadIdx.x; i < n; i += kBlocks * kThreads) {
    out[i] = a * x[i] + y[i];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<kBlocks, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
