// One cooperative launch, with a barrier across the grid between steps.
// expect: passed
#include <cooperative_groups.h>

#include "lesson.h"

constexpr int kThreads = 128;

__global__ void advance_all(Args args) {
  const int state = blockIdx.x * kThreads + threadIdx.x;
  const int own = min(state, args.states - 1);  // Spare threads must reach the barrier too.
  const int4 from = args.sources[own];
  const int4 penalty = args.penalties[own];
  const int level = args.levels[own];

  const int* before = args.first_costs;
  for (int step = 0; step < args.steps; ++step) {
    int* row = args.costs + step * args.states;
    const int best = min(min(before[from.x] + penalty.x, before[from.y] + penalty.y),
                         min(before[from.z] + penalty.z, before[from.w] + penalty.w));
    if (state < args.states) row[state] = best + abs(args.signal[step] - level);
    before = row;
    cooperative_groups::this_grid().sync();
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const int blocks = (args.states + kThreads - 1) / kThreads;
  Args copy = args;
  void* parameters[] = {&copy};
  cudaLaunchCooperativeKernel(advance_all, blocks, kThreads, parameters, 0, stream);
}
