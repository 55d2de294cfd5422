// Clears the total on another stream, for which the kernel does not wait.
// expect: wrong_answer
// simulator: race

#include "lesson.h"

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own += args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) add_to(args.total, own);
}

void solve(const Args& args, cudaStream_t stream) {
  static cudaStream_t side = nullptr;
  if (side == nullptr) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaMemsetAsync(args.total, 0, sizeof *args.total, side);
  if (args.n > 0) sum<<<1024, 256, 0, stream>>>(args);
}
