// A change that misses the point: a larger block is still one block.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 512;

__global__ void amplify(Args args) {
  for (std::size_t i = threadIdx.x; i < args.n; i += kThreads)
    args.louder[i] = args.gain * args.samples[i];
}

void solve(const Args& args, cudaStream_t stream) { amplify<<<1, kThreads, 0, stream>>>(args); }
