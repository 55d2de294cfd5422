// Each case in this folder sums some samples, rightly or wrongly, in a way of its own. A comment
// above it gives its outcome, and words that the message must have. The message must also name each
// line that ends with "// named by" and the case's name.
#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <utility>
#include <vector>

struct Args {
  char name[64];
  const int* in;  // From 0 to 9.
  int* total;
  int n;
};

using Case = void (*)(const Args&, cudaStream_t);

static std::vector<std::pair<const char*, Case>> cases;

#define CASE(name)                                                         \
  static void case_##name(const Args& args, cudaStream_t stream);          \
  static const auto name##_entry = cases.emplace_back(#name, case_##name); \
  static void case_##name(const Args& args, cudaStream_t stream)

void solve(const Args& args, cudaStream_t stream) {
  for (const auto& [name, run] : cases) {
    if (std::strcmp(name, args.name) == 0) run(args, stream);
  }
}

constexpr int kThreads = 128;
constexpr int kWarps = kThreads / 32;
constexpr unsigned kAll = 0xffffffff;

inline int blocks_for(const Args& args) { return (args.n + kThreads - 1) / kThreads; }

// Clears the total, and runs a thread for each sample.
template <class... More>
void run(void (*kernel)(Args, More...), const Args& args, cudaStream_t stream, More... more) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  kernel<<<blocks_for(args), kThreads, 0, stream>>>(args, more...);
}

inline int* scratch(int count) {
  int* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(int));
  return memory;
}

inline int* zeros(int count, cudaStream_t stream) {
  int* memory = scratch(count);
  cudaMemsetAsync(memory, 0, count * sizeof(int), stream);
  return memory;
}

__device__ inline int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int own_sample(const Args& args) {
  return own_index() < args.n ? args.in[own_index()] : 0;
}

// In every lane.
__device__ inline int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAll, value, distance);
  }
  return value;
}

// In every thread. It may be called once.
__device__ inline int block_sum(int value) {
  __shared__ int sums[kWarps];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < kWarps ? sums[threadIdx.x % 32] : 0);
}
