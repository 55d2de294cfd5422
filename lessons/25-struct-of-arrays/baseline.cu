#include "lesson.h"

constexpr int kThreads = 128;

// A block takes one packet.
__global__ void calibrate(Args args) {
  const int first_channel = kGroup * args.groups[blockIdx.x];
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const int i = kPacket * blockIdx.x + j;
    const Channel& channel = args.channels[first_channel + j];
    const float signal = args.readings[i] - channel.pedestal.value;
    args.energies[i] = signal * (channel.gain.value + channel.curvature.value * signal);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  calibrate<<<args.n, kThreads, 0, stream>>>(args);
}
