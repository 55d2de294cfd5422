#include "lesson.h"

constexpr int kThreads = 128;

// A graph keeps its kernels' arguments, so whatever changes between calls is read from here.
__constant__ Args current_args;

__global__ void advance(int step) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();  // The next step's blocks may start now.
#endif
  const Args& args = current_args;
  const int state = blockIdx.x * kThreads + threadIdx.x;
  if (state >= args.states) return;
  const int* before = step == 0 ? args.first_costs : args.costs + (step - 1) * args.states;
  const int4 from = args.sources[state];
  const int4 penalty = args.penalties[state];
  const int mismatch = abs(args.signal[step] - args.levels[state]);

  // Nothing above depends on the previous step.
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  const int best = min(min(before[from.x] + penalty.x, before[from.y] + penalty.y),
                       min(before[from.z] + penalty.z, before[from.w] + penalty.w));
  args.costs[step * args.states + state] = best + mismatch;
}

// From Hopper on, a kernel may start before the one ahead of it in the stream has ended.
bool has_dependent_launch() {
  int device = 0;
  int major = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  return major >= 9;
}

cudaGraphExec_t capture_steps(const Args& args, cudaStream_t stream) {
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = (args.states + kThreads - 1) / kThreads;
  config.blockDim = kThreads;
  config.stream = stream;
  config.attrs = &early_start;
  config.numAttrs = has_dependent_launch() ? 1 : 0;

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int step = 0; step < args.steps; ++step) cudaLaunchKernelEx(&config, advance, step);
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
