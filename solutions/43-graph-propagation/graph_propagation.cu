// Simulates how a message spreads through a network, in 32 scenarios at once. Bit s of a word
// belongs to scenario s, so one AND or OR serves them all.
#include "lesson.h"

constexpr int kThreads = 512;
constexpr int kVerticesPerBlock = 64;  // A power of two.
constexpr int kEdgesInFlight = 5;      // For each thread.
constexpr std::uint32_t kAllScenarios = ~0u;

// The generator and the chances, each multiplied by 2^32 / modulus. The state then fills the high
// bits of a word, and 32-bit overflow takes the remainder at no cost.
struct ScaledDraws {
  std::uint32_t scale;
  std::uint32_t multiplier;
  std::uint32_t increment;
  std::uint32_t chances[kScenarios];
};

static ScaledDraws scaled_draws(const Args& args) {
  ScaledDraws draws;
  draws.scale = (std::uint64_t{1} << 32) / args.generator.modulus;
  draws.multiplier = args.generator.multiplier;
  draws.increment = args.generator.increment * draws.scale;
  for (int s = 0; s < kScenarios; ++s) draws.chances[s] = args.chances[s] * draws.scale;
  return draws;
}

// The scenarios in which an edge passes the message on.
__device__ std::uint32_t draw_open(std::uint32_t seed, const ScaledDraws& draws) {
  std::uint32_t state = seed * draws.scale;
  std::uint32_t open = 0;
#pragma unroll
  for (int scenario = 0; scenario < kScenarios; ++scenario) {
    state = draws.multiplier * state + draws.increment;
    // if (state < chance) open += bit. From C++, the compiler makes a select and an add of this.
    asm("{ .reg .pred below; setp.lt.u32 below, %1, %2; @below add.u32 %0, %0, %3; }"
        : "+r"(open)
        : "r"(state), "r"(draws.chances[scenario]), "r"(1u << scenario));
  }
  return open;
}

// Which of the block's vertices an edge leads to, by a binary search.
__device__ int follower_of(int edge, const int (&starts)[kVerticesPerBlock]) {
  int follower = 0;
#pragma unroll
  for (int gap = kVerticesPerBlock / 2; gap > 0; gap /= 2) {
    if (starts[follower + gap] <= edge) follower += gap;
  }
  return follower;
}

// One step. The edges of a block's vertices lie together, and its threads share them evenly.
// The first step also draws the open edges, and the last also counts.
template <bool IsFirst>
__global__ void __launch_bounds__(kThreads)
    spread(const Args args, const ScaledDraws draws, int step) {
  __shared__ int starts[kVerticesPerBlock];
  __shared__ std::uint32_t reached[kVerticesPerBlock];

  std::uint32_t* before = args.reached + step * args.vertex_count;
  const int thread = threadIdx.x;
  const int first_vertex = blockIdx.x * kVerticesPerBlock;
  const int vertices = min(kVerticesPerBlock, args.vertex_count - first_vertex);
  const int begin = args.edge_starts[first_vertex];
  const int end = args.edge_starts[first_vertex + vertices];
  const int vertex = first_vertex + thread;

  if (thread < kVerticesPerBlock) starts[thread] = args.edge_starts[min(vertex, args.vertex_count)];
  if (thread < vertices) {
    if (IsFirst) before[vertex] = vertex < args.origin_count ? kAllScenarios : 0;
    reached[thread] = before[vertex];
  }
  if (IsFirst && blockIdx.x == 0 && thread < kScenarios) args.totals[thread] = 0;
  __syncthreads();

  for (int first = begin + thread; first < end; first += kEdgesInFlight * kThreads) {
    // A thread requests all of its edges before it uses the first.
    int senders[kEdgesInFlight] = {};
    std::uint32_t words[kEdgesInFlight] = {};
#pragma unroll
    for (int i = 0; i < kEdgesInFlight; ++i) {
      const int edge = first + i * kThreads;
      if (edge >= end) continue;
      senders[i] = args.senders[edge];
      words[i] = IsFirst ? args.seeds[edge] : args.scratch[edge];
    }

    // The scenarios in which each edge brings the message. An edge that is closed in all of them
    // needs no scattered load.
    std::uint32_t brings[kEdgesInFlight] = {};
#pragma unroll
    for (int i = 0; i < kEdgesInFlight; ++i) {
      const int edge = first + i * kThreads;
      if (!IsFirst) {
        if (words[i] != 0) brings[i] = words[i] & before[senders[i]];
      } else if (edge < end) {
        const std::uint32_t open = draw_open(words[i], draws);
        args.scratch[edge] = open;
        if (senders[i] < args.origin_count) brings[i] = open;
      }
    }

#pragma unroll
    for (int i = 0; i < kEdgesInFlight; ++i) {
      if (brings[i] != 0) atomicOr(&reached[follower_of(first + i * kThreads, starts)], brings[i]);
    }
  }
  __syncthreads();

  if (thread < vertices) before[args.vertex_count + vertex] = reached[thread];
  if (step == kSteps - 1 && thread < kScenarios) {
    int count = 0;
    for (int i = 0; i < vertices; ++i) count += reached[i] >> thread & 1;
    atomicAdd(&args.totals[thread], count);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  static_assert(kSteps > 1, "the totals are cleared in one launch, and counted in another");
  // At least one block, so that the totals are written even if there are no vertices.
  const int blocks = max((args.vertex_count + kVerticesPerBlock - 1) / kVerticesPerBlock, 1);
  const ScaledDraws draws = scaled_draws(args);
  spread<true><<<blocks, kThreads, 0, stream>>>(args, draws, 0);
  for (int step = 1; step < kSteps; ++step) {
    spread<false><<<blocks, kThreads, 0, stream>>>(args, draws, step);
  }
}
