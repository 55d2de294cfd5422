// The bare replay: a graph of the starter's kernels, with fixed addresses in their arguments. The
// caller's addresses change, so the data is copied to buffers of its own and back.
#include "lesson.h"

#define solve starters_solve
#include "baseline.cu"
#undef solve

template <class T>
T* allocate(std::size_t count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  return buffer;
}

template <class T>
void copy(const T* to, const T* from, std::size_t count, cudaStream_t stream) {
  cudaMemcpyAsync(const_cast<T*>(to), from, count * sizeof(T), cudaMemcpyDeviceToDevice, stream);
}

cudaGraphExec_t capture_steps(const Args& args, cudaStream_t stream) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int step = 0; step < args.steps; ++step)
    advance<<<(args.states + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, step);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  return executable;
}

void solve(const Args& args, cudaStream_t stream) {
  static Args own{.sources = allocate<int4>(kMostStates),
                  .penalties = allocate<int4>(kMostStates),
                  .levels = allocate<int>(kMostStates),
                  .first_costs = allocate<int>(kMostStates),
                  .signal = allocate<int>(kMostSteps),
                  .costs = allocate<int>(kMostSteps * kMostStates),
                  .states = 0,
                  .steps = 0};
  static cudaGraphExec_t all_steps = nullptr;
  if (args.steps == 0) return;

  if (args.states != own.states || args.steps != own.steps) {
    if (all_steps) cudaGraphExecDestroy(all_steps);
    own.states = args.states;
    own.steps = args.steps;
    all_steps = capture_steps(own, stream);
  }
  copy(own.sources, args.sources, args.states, stream);
  copy(own.penalties, args.penalties, args.states, stream);
  copy(own.levels, args.levels, args.states, stream);
  copy(own.first_costs, args.first_costs, args.states, stream);
  copy(own.signal, args.signal, args.steps, stream);
  cudaGraphLaunch(all_steps, stream);
  copy(args.costs, own.costs, args.steps * args.states, stream);
}
