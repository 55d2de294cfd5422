// Halves the calls of malloc, which leaves the other half.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

// The Thomas algorithm: the forward pass finds p[l] = base[l] + share[l] * p[l + 1].
__global__ void step_pressures(Args args) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= args.n) return;
  auto* base = static_cast<float*>(malloc(2 * args.layers * sizeof(float)));
  if (base == nullptr) __trap();
  float* share = base + args.layers;

  float above = 0, last_base = 0, last_share = 0;
  for (int l = 0; l < args.layers; ++l) {
    const float below = l + 1 < args.layers ? args.couplings[l * args.n + column] : 0;
    const float scale = 1 / (1 + below + above * (1 - last_share));
    base[l] = last_base = scale * (args.pressures[l * args.n + column] + above * last_base);
    share[l] = last_share = scale * below;
    above = below;
  }

  float pressure = 0, peak = 0;
  for (int l = args.layers - 1; l >= 0; --l) {
    pressure = base[l] + share[l] * pressure;
    peak = fmaxf(peak, pressure);
  }
  args.peak[column] = peak;
  free(base);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  step_pressures<<<blocks, kThreads, 0, stream>>>(args);
}
