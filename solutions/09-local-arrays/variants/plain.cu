// Every loop over the array has a fixed count and is unrolled, so the array becomes registers.
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void segregate(Args args) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= args.n) return;

  float s[kMaxLayers];
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) s[l] = l < args.layers ? args.water[l * args.n + column] : 0;

  for (int sweep = 0; sweep < kSweeps; ++sweep) {
#pragma unroll
    for (int l = 0; l + 1 < kMaxLayers; ++l) {
      if (l + 1 >= args.layers) break;
      const float flow = args.rate * s[l] * (1 - s[l + 1]);
      s[l] -= flow;
      s[l + 1] += flow;
    }
  }

  float depth = 0;
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) depth += (l + 1) * s[l];
  args.depth[column] = depth;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  segregate<<<blocks, kThreads, 0, stream>>>(args);
}
