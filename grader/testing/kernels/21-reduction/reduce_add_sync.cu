// Uses the warp reduction of Ampere and later, on each half of a sample.
// expect: passed or too_slow
// simulator: right
// needs: sm_80

#include "lesson.h"

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int sample = i < args.n ? args.samples[i] : 0;
  const int high = __reduce_add_sync(~0U, sample >> 16);
  const int low = __reduce_add_sync(~0U, sample & 0xffff);
  if (threadIdx.x % 32 == 0) add_to(args.total, high * 65536LL + low);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n > 0) sum<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
