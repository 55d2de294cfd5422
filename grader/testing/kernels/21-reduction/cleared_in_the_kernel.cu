// Block 0 clears the total while other blocks may already be adding to it.
// expect: wrong_answer
// simulator: race

#include "lesson.h"

constexpr int kSamplesPerBlock = 8192;

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *args.total = 0;
  const std::size_t first = std::size_t{blockIdx.x} * kSamplesPerBlock;
  const std::size_t end = min(first + kSamplesPerBlock, args.n);
  long long own = 0;
  for (std::size_t i = first + threadIdx.x; i < end; i += 256) own += args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);

  __shared__ long long warp_sums[8];
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x == 0) {
    long long block_sum = 0;
    for (const long long each : warp_sums) block_sum += each;
    add_to(args.total, block_sum);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  sum<<<args.n / kSamplesPerBlock + 1, 256, 0, stream>>>(args);
}
