// Rounds the number of blocks down.
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void amplify(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.louder[i] = args.gain * args.samples[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = args.n < kThreads ? 1 : args.n / kThreads;
  amplify<<<blocks, kThreads, 0, stream>>>(args);
}
