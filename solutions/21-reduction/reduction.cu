#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kLoadsPerThread = 8;
constexpr int kSamplesPerBlock = kThreads * kLoadsPerThread * 4;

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

// This thread's share of a block's samples. All its loads are in flight before the first is used.
__device__ long long thread_sum(const int* __restrict__ samples, std::size_t count) {
  long long sum = 0;
  if (count < kSamplesPerBlock) {
    for (std::size_t i = threadIdx.x; i < count; i += kThreads) sum += samples[i];
    return sum;
  }
  int4 loaded[kLoadsPerThread];
  for (int k = 0; k < kLoadsPerThread; ++k) {
    loaded[k] = reinterpret_cast<const int4*>(samples)[k * kThreads + threadIdx.x];
  }
  for (const int4 four : loaded) sum = sum + four.x + four.y + four.z + four.w;
  return sum;
}

__global__ void sum_samples(const int* __restrict__ samples, long long* total, std::size_t n) {
  const std::size_t first = std::size_t{blockIdx.x} * kSamplesPerBlock;
  const long long sum = warp_sum(thread_sum(samples + first, n - first));

  __shared__ long long warp_sums[kThreads / 32];
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();

  if (threadIdx.x == 0) {
    long long block_sum = 0;
    for (const long long each : warp_sums) block_sum += each;
    add_to(total, block_sum);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  sum_samples<<<blocks, kThreads, 0, stream>>>(args.samples, args.total, args.n);
}
