// Commits an asynchronous copy, and reads the tile without waiting for it.
// expect: wrong_answer
// simulator: race or uninitialised
// needs: sm_80

#include <cuda_pipeline.h>

#include "lesson.h"

__global__ void filter(const __grid_constant__ Args args) {
  __shared__ float tile[256 + kTaps];
  const std::size_t first = std::size_t{blockIdx.x} * 256;
  const int count = min(std::size_t{256 + kTaps}, args.n + kTaps - first);

  for (int k = threadIdx.x; k < count; k += 256)
    __pipeline_memcpy_async(tile + k, args.samples + first + k, sizeof(float));
  __pipeline_commit();
  __syncthreads();

  float sum = 0;
  for (int k = 0; k < kTaps; ++k) sum += args.taps[k] * tile[threadIdx.x + k];
  if (first + threadIdx.x < args.n) args.filtered[first + threadIdx.x] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) filter<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
