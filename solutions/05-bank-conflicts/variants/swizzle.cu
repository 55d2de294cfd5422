// XORs each column with its row, which spreads a column over the banks with no extra memory.
// expect: passed
#include "lesson.h"

constexpr int kFrames = 64;
constexpr int kWarps = 8;

__global__ void deinterleave(Args args) {
  __shared__ float tile[kFrames][kChannels];
  const std::size_t first = std::size_t{blockIdx.x} * kFrames;
  const int lane = threadIdx.x;
  const int warp = threadIdx.y;

  for (int step = 0; step < kFrames; step += kWarps) {
    const int frame = step + warp;
    tile[frame][lane ^ (frame % 32)] =
        first + frame < args.n ? args.frames[(first + frame) * kChannels + lane] : 0;
  }
  __syncthreads();

  for (int step = 0; step < kChannels; step += kWarps) {
    const int channel = step + warp;
    for (int part = 0; part < kFrames; part += 32) {
      const int frame = part + lane;
      if (first + frame < args.n)
        args.tracks[channel * args.n + first + frame] = tile[frame][channel ^ (frame % 32)];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kFrames - 1) / kFrames;
  deinterleave<<<blocks, dim3(32, kWarps), 0, stream>>>(args);
}
