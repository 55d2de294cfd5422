#include "lesson.h"

constexpr int kThreads = 128;

// With kAllLayers, the compiler knows the count, and drops every test of it.
template <bool kAllLayers>
__global__ void segregate(Args args) {
  const int layers = kAllLayers ? kMaxLayers : args.layers;
  const int n = args.n;
  const int column = blockIdx.x * kThreads + threadIdx.x;
  if (column >= n) return;

  // Nothing flows into a full layer, so with the missing ones full the sweep needs no guards. Each
  // share is multiplied by the rate here, so that the sweep need not do that.
  float s[kMaxLayers];
  const float* water = args.water + column;
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l, water += n) s[l] = args.rate * (l < layers ? *water : 1);

  // No water leaves the last layer, so only its room is needed.
  constexpr int kLast = kMaxLayers - 1;
  float last_room = args.rate - s[kLast];
#pragma unroll 16
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
#pragma unroll
    for (int l = 0; l + 1 < kLast; ++l) {
      // Three instructions, as the flow itself is never formed.
      const float upper = s[l], room = args.rate - s[l + 1];
      s[l] = fmaf(-room, upper, upper);
      s[l + 1] = fmaf(room, upper, s[l + 1]);
    }
    const float upper = s[kLast - 1];
    s[kLast - 1] = fmaf(-upper, last_room, upper);
    last_room = fmaf(-upper, last_room, last_room);
  }
  s[kLast] = args.rate - last_room;

  float depth = 0;
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) {
    if (l < layers) depth += (l + 1) * s[l];
  }
  args.depth[column] = __fdividef(depth, args.rate);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  const auto kernel = args.layers == kMaxLayers ? segregate<true> : segregate<false>;
  kernel<<<blocks, kThreads, 0, stream>>>(args);
}
