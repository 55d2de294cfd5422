// Removes the if from open_edges. The compiler had already removed its branch.
// expect: too_slow
#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kThreads = 256;
constexpr int kCountThreads = 1024;
constexpr unsigned kAllLanes = ~0u;
constexpr std::uint32_t kAllScenarios = ~0u;
static_assert(kScenarios == kWarp, "count_reached gives each lane one scenario");

// A linear congruential generator. The caller chooses it, so that old runs can be repeated.
__device__ std::uint32_t next_random(std::uint32_t state, const Generator& generator) {
  return (generator.multiplier * state + generator.increment) % generator.modulus;
}

// Stage 1: decides in which scenarios each edge passes the message on.
__global__ void open_edges(const Args args) {
  const int edge = blockIdx.x * kThreads + threadIdx.x;
  if (edge >= args.edge_count) return;

  std::uint32_t state = args.seeds[edge];
  std::uint32_t open = 0;
#pragma unroll
  for (int scenario = 0; scenario < kScenarios; ++scenario) {
    state = next_random(state, args.generator);
    open |= static_cast<std::uint32_t>(state < args.chances[scenario]) << scenario;
  }
  args.scratch[edge] = open;
}

// Stage 2: at the start, the same vertices have the message in every scenario.
__global__ void start(const Args args) {
  const int vertex = blockIdx.x * kThreads + threadIdx.x;
  if (vertex >= args.vertex_count) return;
  args.reached[vertex] = vertex < args.origin_count ? kAllScenarios : 0;
}

// Stage 3, once for each step. A vertex reads from its senders, so no atomics are needed.
__global__ void spread(const Args args, const std::uint32_t* before, std::uint32_t* after) {
  const int vertex = blockIdx.x * kThreads + threadIdx.x;
  if (vertex >= args.vertex_count) return;

  const std::uint32_t* open = args.scratch;
  const int begin = args.edge_starts[vertex];
  const int end = args.edge_starts[vertex + 1];
  std::uint32_t reached = before[vertex];
  for (int edge = begin; edge < end; ++edge) {
    reached |= before[args.senders[edge]] & open[edge];
  }
  after[vertex] = reached;
}

// Stage 4: counts the vertices that have the message, in each scenario.
__global__ void count_reached(const Args args, const std::uint32_t* last) {
  __shared__ int counts[kScenarios];
  if (threadIdx.x < kScenarios) counts[threadIdx.x] = 0;
  __syncthreads();

  const int vertex = blockIdx.x * kCountThreads + threadIdx.x;
  const int lane = threadIdx.x % kWarp;
  const std::uint32_t reached = vertex < args.vertex_count ? last[vertex] : 0;
  int count = 0;
  for (int scenario = 0; scenario < kScenarios; ++scenario) {
    const unsigned votes = __ballot_sync(kAllLanes, reached >> scenario & 1);
    if (lane == scenario) count = __popc(votes);
  }
  atomicAdd(&counts[lane], count);
  __syncthreads();

  if (threadIdx.x < kScenarios) atomicAdd(&args.totals[threadIdx.x], counts[threadIdx.x]);
}

static int blocks_for(int items, int items_per_block) {
  return (items + items_per_block - 1) / items_per_block;
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.totals, 0, kScenarios * sizeof *args.totals, stream);
  if (args.vertex_count == 0) return;

  if (args.edge_count > 0) {
    open_edges<<<blocks_for(args.edge_count, kThreads), kThreads, 0, stream>>>(args);
  }

  start<<<blocks_for(args.vertex_count, kThreads), kThreads, 0, stream>>>(args);

  // Each step reads one row of `reached`, and writes the next.
  const int blocks = blocks_for(args.vertex_count, kThreads);
  std::uint32_t* reached = args.reached;
  for (int step = 0; step < kSteps; ++step) {
    spread<<<blocks, kThreads, 0, stream>>>(args, reached, reached + args.vertex_count);
    reached += args.vertex_count;
  }

  const int count_blocks = blocks_for(args.vertex_count, kCountThreads);
  count_reached<<<count_blocks, kCountThreads, 0, stream>>>(args, reached);
}
