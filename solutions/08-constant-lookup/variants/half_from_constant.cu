// Looks two callers up in global memory, and the other two in constant memory as before.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__constant__ float levels[kCodes];

__global__ void mix_callers(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const uchar4 c = args.codes[i];
  args.mixed[i] = levels[c.x] + levels[c.y] + args.levels[c.z] + args.levels[c.w];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  cudaMemcpyToSymbolAsync(levels, args.levels, sizeof levels, 0, cudaMemcpyDeviceToDevice, stream);
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
