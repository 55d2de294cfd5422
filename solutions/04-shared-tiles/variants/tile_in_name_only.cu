// Passes through shared memory, but each thread stores the values that it loaded, so the stores
// are as scattered as before.
// expect: too_slow
#include "lesson.h"

constexpr int kTile = 32;
constexpr int kRowsAtOnce = 8;

__global__ void turn_corner(Args args) {
  __shared__ float tile[kTile][kTile];

  for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    const unsigned pulse = blockIdx.y * kTile + row;
    const unsigned bin = blockIdx.x * kTile + threadIdx.x;
    if (bin < args.bins && pulse < args.pulses) {
      tile[row][threadIdx.x] = args.by_pulse[pulse * args.bins + bin];
    }
  }
  __syncthreads();

  for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    const unsigned pulse = blockIdx.y * kTile + row;
    const unsigned bin = blockIdx.x * kTile + threadIdx.x;
    if (bin < args.bins && pulse < args.pulses) {
      args.by_bin[bin * args.pulses + pulse] = tile[row][threadIdx.x];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.pulses == 0 || args.bins == 0) return;
  const dim3 blocks((args.bins + kTile - 1) / kTile, (args.pulses + kTile - 1) / kTile);
  turn_corner<<<blocks, dim3(kTile, kRowsAtOnce), 0, stream>>>(args);
}
