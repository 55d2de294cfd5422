// Tunes the loop and keeps the launch: one multiprocessor still does all the work.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 1024;

__global__ void mix(const float* __restrict__ x, const float* __restrict__ y,
                    float* __restrict__ out, float a, std::size_t n) {
#pragma unroll 8
  for (std::size_t i = threadIdx.x; i < n; i += kThreads) {
    out[i] = a * x[i] + y[i];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<1, kThreads, 0, stream>>>(args.x, args.y, args.out, args.a, args.n);
}
