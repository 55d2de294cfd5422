// Does its work only on Ampere and later.
// expect: passed or too_slow
// simulator: right
// needs: sm_80

#include "lesson.h"

__global__ void mix(Args args) {
#if __CUDA_ARCH__ >= 800
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
#endif
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) mix<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
