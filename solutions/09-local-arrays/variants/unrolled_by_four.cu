// Unrolls a loop whose count is still unknown, so the indices are unknown too.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void segregate(Args args) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= args.n) return;

  float s[kMaxLayers];
  for (int l = 0; l < args.layers; ++l) s[l] = args.water[l * args.n + column];

  for (int sweep = 0; sweep < kSweeps; ++sweep) {
#pragma unroll 4
    for (int l = 0; l + 1 < args.layers; ++l) {
      const float flow = args.rate * s[l] * (1 - s[l + 1]);
      s[l] -= flow;
      s[l + 1] += flow;
    }
  }

  float depth = 0;
  for (int l = 0; l < args.layers; ++l) depth += (l + 1) * s[l];
  args.depth[column] = depth;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  segregate<<<blocks, kThreads, 0, stream>>>(args);
}
