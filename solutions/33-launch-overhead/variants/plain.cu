// One graph, kept between calls. Its kernels find the addresses in constant memory.
#include "lesson.h"

constexpr int kThreads = 128;

__constant__ Args current_args;

__global__ void advance(int step) {
  const Args& args = current_args;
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

cudaGraphExec_t capture_steps(const Args& args, cudaStream_t stream) {
  const int blocks = (args.states + kThreads - 1) / kThreads;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int step = 0; step < args.steps; ++step) {
    advance<<<blocks, kThreads, 0, stream>>>(step);
  }
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  return executable;
}

void solve(const Args& args, cudaStream_t stream) {
  static cudaGraphExec_t all_steps = nullptr;
  static int captured_states = 0;
  static int captured_steps = 0;
  if (args.steps == 0) return;

  if (args.states != captured_states || args.steps != captured_steps) {
    if (all_steps) cudaGraphExecDestroy(all_steps);
    all_steps = capture_steps(args, stream);
    captured_states = args.states;
    captured_steps = args.steps;
  }
  cudaMemcpyToSymbolAsync(current_args, &args, sizeof(args), 0, cudaMemcpyHostToDevice, stream);
  cudaGraphLaunch(all_steps, stream);
}
