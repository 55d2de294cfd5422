#include "lesson.h"

constexpr int kThreads = 128;

__global__ void advance(Args args, int step) {
  const int state = blockIdx.x * kThreads + threadIdx.x;
  if (state >= args.states) return;
  const int* before = step == 0 ? args.first_costs : args.costs + (step - 1) * args.states;
  const int4 from = args.sources[state];
  const int4 penalty = args.penalties[state];
  const int mismatch = abs(args.signal[step] - args.levels[state]);
  const int best = min(min(before[from.x] + penalty.x, before[from.y] + penalty.y),
                       min(before[from.z] + penalty.z, before[from.w] + penalty.w));
  args.costs[step * args.states + state] = best + mismatch;
}

void solve(const Args& args, cudaStream_t stream) {
  const int blocks = (args.states + kThreads - 1) / kThreads;
  for (int step = 0; step < args.steps; ++step) {
    advance<<<blocks, kThreads, 0, stream>>>(args, step);
    if (cudaStreamSynchronize(stream) != cudaSuccess) return;  // Stop at the first error.
  }
}
