// Asks for 64 KiB, and does not call cudaFuncSetAttribute.
// expect: runtime_error
// simulator: launch_refused
// says: shared memory

#include "lesson.h"

__global__ void deinterleave(Args args) {
  extern __shared__ float frame[];
  const std::size_t start = std::size_t{blockIdx.x} * args.length;
  for (int k = threadIdx.x; k < args.length; k += blockDim.x) frame[k] = args.received[start + k];
  __syncthreads();
  for (int k = threadIdx.x; k < args.length; k += blockDim.x)
    args.sorted[start + k] = frame[args.order[k]];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames > 0) deinterleave<<<args.frames, 256, 64 * 1024, stream>>>(args);
}
