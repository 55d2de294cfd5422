// Adds to new memory from cudaMalloc, which is often zero by luck.
// expect: wrong_answer
// simulator: uninitialised

#include "lesson.h"

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args, long long* scratch) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own += args.samples[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) add_to(scratch, own);
}

void solve(const Args& args, cudaStream_t stream) {
  long long* scratch = nullptr;
  cudaMalloc(&scratch, sizeof *scratch);
  sum<<<1024, 256, 0, stream>>>(args, scratch);
  cudaMemcpyAsync(args.total, scratch, sizeof *scratch, cudaMemcpyDeviceToDevice, stream);
  cudaStreamSynchronize(stream);
  cudaFree(scratch);
}
