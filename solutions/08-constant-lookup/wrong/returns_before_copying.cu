// Threads past the end leave before they have copied their entry, so the last block has half a
// table.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void mix_callers(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;

  __shared__ float levels[kCodes];
  levels[threadIdx.x] = args.levels[threadIdx.x];
  __syncthreads();

  const uchar4 c = args.codes[i];
  args.mixed[i] = levels[c.x] + levels[c.y] + levels[c.z] + levels[c.w];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;

  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
