#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kWarps = 16;
constexpr int kTile = 64;

__global__ void turn_corner(Args args) {
  // The spare column puts a column's elements in different banks, which is lesson 05.
  __shared__ float tile[kTile][kTile + 1];
  const unsigned first_bin = blockIdx.x * kTile;
  const unsigned first_pulse = blockIdx.y * kTile;

  // Loops with fixed counts unroll, so all of a thread's loads are in flight together.
  for (int down = 0; down < kTile; down += kWarps) {
    for (int across = 0; across < kTile; across += kWarp) {
      const int row = down + threadIdx.y;
      const int column = across + threadIdx.x;
      const unsigned pulse = first_pulse + row;
      const unsigned bin = first_bin + column;
      const bool inside = pulse < args.pulses && bin < args.bins;
      tile[row][column] = inside ? args.by_pulse[pulse * args.bins + bin] : 0;
    }
  }
  __syncthreads();

  for (int down = 0; down < kTile; down += kWarps) {
    for (int across = 0; across < kTile; across += kWarp) {
      const int row = down + threadIdx.y;
      const int column = across + threadIdx.x;
      const unsigned bin = first_bin + row;
      const unsigned pulse = first_pulse + column;
      if (pulse < args.pulses && bin < args.bins)
        args.by_bin[bin * args.pulses + pulse] = tile[column][row];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.pulses == 0 || args.bins == 0) return;
  const dim3 blocks((args.bins + kTile - 1) / kTile, (args.pulses + kTile - 1) / kTile);
  turn_corner<<<blocks, dim3(kWarp, kWarps), 0, stream>>>(args);
}
