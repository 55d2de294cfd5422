#include "lesson.h"

constexpr int kThreads = kPacket / 4;  // A thread takes four neighbouring readings of a packet.
constexpr int kPacketsPerBlock = 2;

// Each array starts on a cache line.
struct Constants {
  float* pedestals;
  float* gains;
  float* curvatures;
};

__global__ void split(Args args, Constants constants) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  if (c >= args.channel_count) return;
  // All three loads come before the first store, so that they are in flight together.
  const Channel& channel = args.channels[c];
  const float pedestal = channel.pedestal.value;
  const float gain = channel.gain.value;
  const float curvature = channel.curvature.value;
  constants.pedestals[c] = pedestal;
  constants.gains[c] = gain;
  constants.curvatures[c] = curvature;
}

__device__ float4 load_four(const float* values) {
  return __ldg(reinterpret_cast<const float4*>(values));
}

__device__ float energy_of(float reading, float pedestal, float gain, float curvature) {
  const float signal = reading - pedestal;
  return signal * (gain + curvature * signal);
}

__global__ void calibrate(Args args, Constants constants) {
  const int first = kPacketsPerBlock * blockIdx.x;
  const auto* all_readings = reinterpret_cast<const ushort4*>(args.readings);
  auto* energies = reinterpret_cast<float4*>(args.energies);

  // The loads from DRAM start first, for all of the block's packets.
  int groups[kPacketsPerBlock];
  ushort4 readings[kPacketsPerBlock];
  for (int k = 0; k < kPacketsPerBlock; ++k) {
    const int packet = min(first + k, args.n - 1);
    groups[k] = args.groups[packet];
    readings[k] = __ldg(&all_readings[kThreads * packet + threadIdx.x]);
  }

  for (int k = 0; k < kPacketsPerBlock; ++k) {
    const int c = kGroup * groups[k] + 4 * threadIdx.x;
    const float4 pedestal = load_four(constants.pedestals + c);
    const float4 gain = load_four(constants.gains + c);
    const float4 curvature = load_four(constants.curvatures + c);
    const float4 energy{energy_of(readings[k].x, pedestal.x, gain.x, curvature.x),
                        energy_of(readings[k].y, pedestal.y, gain.y, curvature.y),
                        energy_of(readings[k].z, pedestal.z, gain.z, curvature.z),
                        energy_of(readings[k].w, pedestal.w, gain.w, curvature.w)};
    if (first + k < args.n) energies[kThreads * (first + k) + threadIdx.x] = energy;
  }
}

int blocks_for(int items, int items_per_block) { return (items - 1) / items_per_block + 1; }

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  float* arrays = static_cast<float*>(args.scratch);
  const int length = (args.channel_count + 31) / 32 * 32;
  const Constants constants{arrays, arrays + length, arrays + 2 * length};

  split<<<blocks_for(args.channel_count, kThreads), kThreads, 0, stream>>>(args, constants);
  calibrate<<<blocks_for(args.n, kPacketsPerBlock), kThreads, 0, stream>>>(args, constants);
}
