// Loops over the steps in one kernel, with a barrier that holds only for a block.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 128;

__device__ void advance(const Args& args, int step) {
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

__global__ void advance_all(Args args) {
  for (int step = 0; step < args.steps; ++step) {
    advance(args, step);
    __syncthreads();
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const int blocks = (args.states + kThreads - 1) / kThreads;
  advance_all<<<blocks, kThreads, 0, stream>>>(args);
}
