// Drops the barrier, so thread 0 may add up sums that other warps have not yet stored.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

// CUDA adds 64-bit integers atomically only as unsigned, which gives the same bits.
__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

// The result is in lane 0.
__device__ long long warp_sum(long long value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  return value;
}

__global__ void sum_samples(const int* samples, long long* total, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const long long sum = warp_sum(i < n ? samples[i] : 0);

  __shared__ long long warp_sums[kThreads / 32];
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;

  if (threadIdx.x == 0) {
    long long block_sum = 0;
    for (const long long each : warp_sums) block_sum += each;
    add_to(total, block_sum);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  sum_samples<<<blocks, kThreads, 0, stream>>>(args.samples, args.total, args.n);
}
