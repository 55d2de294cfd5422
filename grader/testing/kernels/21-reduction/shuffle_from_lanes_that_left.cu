// In the last warp, the shuffles read lanes that have returned.
// expect: wrong_answer
// simulator: divergence or uninitialised

#include "lesson.h"

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  long long own = args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) add_to(args.total, own);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n > 0) sum<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
