// Right and finite, and so slow that a GPU may run out of time. The simulator gives no timeout.
// expect: too_slow or timeout
// simulator: right or out_of_time

#include "lesson.h"

__global__ void filter(const __grid_constant__ Args args) {
  for (std::size_t i = 0; i < args.n; ++i) {
    float sum = 0;
    for (int k = 0; k < kTaps; ++k) sum += args.taps[k] * args.samples[i + k];
    args.filtered[i] = sum;
  }
}

void solve(const Args& args, cudaStream_t stream) { filter<<<1, 1, 0, stream>>>(args); }
