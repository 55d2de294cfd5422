// Chooses the short array by its size in bytes, and so overruns it on frames of middle length.
#include "lesson.h"

constexpr int kThreads = 128;

// A block sorts one frame in shared memory, so that global memory is read and written in order.
template <int kRoom>
__global__ void deinterleave(Args args) {
  __shared__ float frame[kRoom];
  const std::size_t start = std::size_t{blockIdx.x} * args.length;

  for (int k = threadIdx.x; k < args.length; k += kThreads) frame[k] = args.received[start + k];
  __syncthreads();
  for (int k = threadIdx.x; k < args.length; k += kThreads)
    args.sorted[start + k] = frame[args.order[k]];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  if (args.length <= 4096)
    deinterleave<1024><<<args.frames, kThreads, 0, stream>>>(args);
  else
    deinterleave<kLongestFrame><<<args.frames, kThreads, 0, stream>>>(args);
}
