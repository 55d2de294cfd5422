// The cure as a learner would first write it. It sets the target.
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void amplify(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.louder[i] = args.gain * args.samples[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  amplify<<<blocks, kThreads, 0, stream>>>(args);
}
