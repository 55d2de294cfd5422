// Keeps the records. A thread takes four neighbouring readings, with one load and one store.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = kPacket / 4;

__device__ float energy_of(float reading, const Channel& channel) {
  const float signal = reading - channel.pedestal.value;
  return signal * (channel.gain.value + channel.curvature.value * signal);
}

// A block takes one packet.
__global__ void calibrate(Args args) {
  const int i = kThreads * blockIdx.x + threadIdx.x;
  const Channel* own = args.channels + kGroup * args.groups[blockIdx.x] + 4 * threadIdx.x;
  const ushort4 readings = reinterpret_cast<const ushort4*>(args.readings)[i];
  reinterpret_cast<float4*>(args.energies)[i] = {
      energy_of(readings.x, own[0]), energy_of(readings.y, own[1]), energy_of(readings.z, own[2]),
      energy_of(readings.w, own[3])};
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  calibrate<<<args.n, kThreads, 0, stream>>>(args);
}
