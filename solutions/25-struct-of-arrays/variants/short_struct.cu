// Copies the three values into a struct that has nothing else, so every byte fetched is used.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 128;

struct Constants {
  float pedestal, gain, curvature;
};

__global__ void shorten(Args args, Constants* constants) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  if (c >= args.channel_count) return;
  const Channel& channel = args.channels[c];
  constants[c] = {channel.pedestal.value, channel.gain.value, channel.curvature.value};
}

// A block takes one packet.
__global__ void calibrate(Args args, const Constants* constants) {
  const int first_channel = kGroup * args.groups[blockIdx.x];
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const int i = kPacket * blockIdx.x + j;
    const Constants own = constants[first_channel + j];
    const float signal = args.readings[i] - own.pedestal;
    args.energies[i] = signal * (own.gain + own.curvature * signal);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  auto* constants = static_cast<Constants*>(args.scratch);
  shorten<<<(args.channel_count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, constants);
  calibrate<<<args.n, kThreads, 0, stream>>>(args, constants);
}
