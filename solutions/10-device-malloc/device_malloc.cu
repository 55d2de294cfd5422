#include "lesson.h"

constexpr int kThreads = 512;

// The Thomas algorithm, in registers. A missing layer has no pressure and no coupling, and so
// changes nothing. The launch bounds allow 64 registers, enough to have every load in flight.
__global__ void __launch_bounds__(kThreads, 1024 / kThreads) step_pressures(Args args) {
  const unsigned n = args.n;
  const unsigned column = blockIdx.x * kThreads + threadIdx.x;
  if (column >= n) return;

  // Every load is issued before the chain of divisions starts.
  float base[kMaxLayers];
  float share[kMaxLayers];
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) {
    base[l] = l < args.layers ? args.pressures[l * n + column] : 0;
    share[l] = l + 1 < args.layers ? args.couplings[l * n + column] : 0;
  }

  // The forward pass finds p[l] = base[l] + share[l] * p[l + 1].
  float above = 0, last_base = 0, last_share = 0;
#pragma unroll
  for (int l = 0; l < kMaxLayers; ++l) {
    const float below = share[l];
    const float scale = __fdividef(1, 1 + below + above * (1 - last_share));
    base[l] = last_base = scale * (base[l] + above * last_base);
    share[l] = last_share = scale * below;
    above = below;
  }

  float pressure = 0, peak = 0;
#pragma unroll
  for (int l = kMaxLayers - 1; l >= 0; --l) {
    pressure = base[l] + share[l] * pressure;
    peak = fmaxf(peak, pressure);
  }
  args.peak[column] = peak;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  step_pressures<<<blocks, kThreads, 0, stream>>>(args);
}
