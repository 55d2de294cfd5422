// Each block looks the codes up in a copy of the table in shared memory.
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void mix_callers(Args args) {
  __shared__ float levels[kCodes];
  for (int code = threadIdx.x; code < kCodes; code += kThreads) levels[code] = args.levels[code];
  __syncthreads();

  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const uchar4 c = args.codes[i];
  args.mixed[i] = levels[c.x] + levels[c.y] + levels[c.z] + levels[c.w];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;

  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  mix_callers<<<blocks, kThreads, 0, stream>>>(args);
}
