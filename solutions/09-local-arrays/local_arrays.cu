#include "lesson.h"

constexpr int kThreads = 128;

__global__ void segregate(Args args) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= args.n) return;

  // Nothing flows into a full layer, so filling the missing ones spares the sweep its guards.
  float s[kMaxLayers];
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) s[l] = l < args.layers ? args.water[l * args.n + column] : 1;

#pragma unroll 4
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
#pragma unroll
    for (int l = 0; l + 1 < kMaxLayers; ++l) {
      // Three fused multiply-adds, as the flow itself is never formed.
      const float movable = s[l] - s[l] * s[l + 1];
      s[l + 1] = fmaf(movable, args.rate, s[l + 1]);
      s[l] = fmaf(-movable, args.rate, s[l]);
    }
  }

  float depth = 0;
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) {
    if (l < args.layers) depth += (l + 1) * s[l];
  }
  args.depth[column] = depth;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  segregate<<<blocks, kThreads, 0, stream>>>(args);
}
