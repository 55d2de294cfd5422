// A fence orders one thread's accesses, and waits for nobody.
// expect: wrong_answer
// simulator: race or uninitialised

#include "lesson.h"

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own += args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);

  __shared__ long long warp_sums[8];
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = own;
  __threadfence_block();
  if (threadIdx.x == 255) {
    long long block_sum = 0;
    for (const long long each : warp_sums) block_sum += each;
    add_to(args.total, block_sum);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n > 0) sum<<<64, 256, 0, stream>>>(args);
}
