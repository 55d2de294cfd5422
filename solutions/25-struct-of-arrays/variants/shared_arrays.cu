// Makes the arrays in shared memory for each packet, so it reads the records as often as before.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

// A block takes one packet.
__global__ void calibrate(Args args) {
  __shared__ float pedestals[kPacket], gains[kPacket], curvatures[kPacket];
  const int first_channel = kGroup * args.groups[blockIdx.x];
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const Channel& channel = args.channels[first_channel + j];
    pedestals[j] = channel.pedestal.value;
    gains[j] = channel.gain.value;
    curvatures[j] = channel.curvature.value;
  }
  __syncthreads();
  for (int j = threadIdx.x; j < kPacket; j += kThreads) {
    const int i = kPacket * blockIdx.x + j;
    const float signal = args.readings[i] - pedestals[j];
    args.energies[i] = signal * (gains[j] + curvatures[j] * signal);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  calibrate<<<args.n, kThreads, 0, stream>>>(args);
}
