// Scatters the loads in place of the stores. L1 keeps the sectors until the block has used them,
// and so serves as the tile.
// expect: passed
#include "lesson.h"

constexpr int kTile = 32;
constexpr int kRowsAtOnce = 8;

__global__ void turn_corner(Args args) {
  const unsigned pulse = blockIdx.y * kTile + threadIdx.x;
  for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    const unsigned bin = blockIdx.x * kTile + row;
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
