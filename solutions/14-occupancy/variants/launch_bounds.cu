// Caps the registers so that 8 blocks would fit, but registers are not the limit.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

// A block sorts one frame in shared memory, so that global memory is read and written in order.
__global__ void __launch_bounds__(kThreads, 8) deinterleave(Args args) {
  __shared__ float frame[kLongestFrame];
  const std::size_t start = std::size_t{blockIdx.x} * args.length;

  for (int k = threadIdx.x; k < args.length; k += kThreads) frame[k] = args.received[start + k];
  __syncthreads();
  for (int k = threadIdx.x; k < args.length; k += kThreads)
    args.sorted[start + k] = frame[args.order[k]];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  deinterleave<<<args.frames, kThreads, 0, stream>>>(args);
}
