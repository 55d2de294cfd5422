// Rounds the result to half precision.
// expect: wrong_answer
#include <cuda_fp16.h>

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = __half2float(__float2half(args.a * args.x[i] + args.y[i]));
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
