// Gives the pedestals an array, and still reads the other two fields from the records.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

__global__ void copy_pedestals(Args args, float* pedestals) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  if (c < args.channel_count) pedestals[c] = args.channels[c].pedestal.value;
}

// A block takes one packet.
__global__ void calibrate(Args args, const float* pedestals) {
  const int first_channel = kGroup * args.groups[blockIdx.x];
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const int i = kPacket * blockIdx.x + j;
    const Channel& channel = args.channels[first_channel + j];
    const float signal = args.readings[i] - pedestals[first_channel + j];
    args.energies[i] = signal * (channel.gain.value + channel.curvature.value * signal);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  auto* pedestals = static_cast<float*>(args.scratch);
  const int blocks = (args.channel_count + kThreads - 1) / kThreads;
  copy_pedestals<<<blocks, kThreads, 0, stream>>>(args, pedestals);
  calibrate<<<args.n, kThreads, 0, stream>>>(args, pedestals);
}
