// Launches too few blocks for the copy, which misses the last channels.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 128;

struct Constants {
  float* pedestals;
  float* gains;
  float* curvatures;
};

__global__ void split(Args args, Constants constants) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  if (c >= args.channel_count) return;
  constants.pedestals[c] = args.channels[c].pedestal.value;
  constants.gains[c] = args.channels[c].gain.value;
  constants.curvatures[c] = args.channels[c].curvature.value;
}

// A block takes one packet.
__global__ void calibrate(Args args, Constants constants) {
  const int first_channel = kGroup * args.groups[blockIdx.x];
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const int i = kPacket * blockIdx.x + j;
    const int c = first_channel + j;
    const float signal = args.readings[i] - constants.pedestals[c];
    args.energies[i] = signal * (constants.gains[c] + constants.curvatures[c] * signal);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  // Each array starts on a cache line.
  float* arrays = static_cast<float*>(args.scratch);
  const int length = (args.channel_count + 31) / 32 * 32;
  const Constants constants{arrays, arrays + length, arrays + 2 * length};

  split<<<args.channel_count / kThreads, kThreads, 0, stream>>>(args, constants);
  calibrate<<<args.n, kThreads, 0, stream>>>(args, constants);
}
