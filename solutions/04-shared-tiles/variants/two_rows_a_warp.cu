// A warp takes 16 bins of two pulses, so its stores go to 16 sectors in place of 32.
// expect: too_slow
#include "lesson.h"

constexpr int kTile = 16;
constexpr int kRowsAtOnce = 8;

__global__ void turn_corner(Args args) {
  const unsigned bin = blockIdx.x * kTile + threadIdx.x;
  for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    const unsigned pulse = blockIdx.y * kTile + row;
    if (bin < args.bins && pulse < args.pulses) {
      args.by_bin[bin * args.pulses + pulse] = args.by_pulse[pulse * args.bins + bin];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.pulses == 0 || args.bins == 0) return;
  const dim3 blocks((args.bins + kTile - 1) / kTile, (args.pulses + kTile - 1) / kTile);
  turn_corner<<<blocks, dim3(kTile, kRowsAtOnce), 0, stream>>>(args);
}
