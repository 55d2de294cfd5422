// One call of malloc for each block. The blocks still wait for the heap, and the scratch memory
// is still global.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 512;

// The Thomas algorithm: the forward pass finds p[l] = base[l] + share[l] * p[l + 1].
__global__ void step_pressures(Args args) {
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  __shared__ float* scratch;
  if (threadIdx.x == 0)
    scratch = static_cast<float*>(malloc(2 * kThreads * args.layers * sizeof(float)));
  __syncthreads();
  if (scratch == nullptr) __trap();
  float* base = scratch + 2 * threadIdx.x * args.layers;
  float* share = base + args.layers;
  const int layers = column < args.n ? args.layers : 0;

  float above = 0, last_base = 0, last_share = 0;
  for (int l = 0; l < layers; ++l) {
    const float below = l + 1 < args.layers ? args.couplings[l * args.n + column] : 0;
    const float scale = 1 / (1 + below + above * (1 - last_share));
    base[l] = last_base = scale * (args.pressures[l * args.n + column] + above * last_base);
    share[l] = last_share = scale * below;
    above = below;
  }

  float pressure = 0, peak = 0;
  for (int l = layers - 1; l >= 0; --l) {
    pressure = base[l] + share[l] * pressure;
    peak = fmaxf(peak, pressure);
  }
  if (column < args.n) args.peak[column] = peak;
  __syncthreads();
  if (threadIdx.x == 0) free(scratch);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  step_pressures<<<blocks, kThreads, 0, stream>>>(args);
}
