#include "lesson.h"

static_assert(kThreads == kBins, "a thread computes one bin");

// What a candidate needs, in pieces of 16 bytes.
struct Tile {
  float4 window[kWindow / 4];
  float4 filter[kTaps / 4];
};

__device__ void load_tile(Tile& tile, const Args& args, int candidate) {
  const auto* window =
      reinterpret_cast<const float4*>(args.samples + kFrame * args.frames[candidate]);
  const auto* filter = reinterpret_cast<const float4*>(args.taps + kTaps * candidate);
  const int t = threadIdx.x;
  if (t < kTaps / 4) {
    tile.filter[t] = filter[t];
    tile.window[kOutputs / 4 + t] = window[kOutputs / 4 + t];
  }
  for (int i = 0; i < kOutputs / 4; i += kThreads) tile.window[i + t] = window[i + t];
}

__device__ float energy_of(const Tile& tile, int bin) {
  const float* samples = reinterpret_cast<const float*>(&tile.window[bin * (kBinLength / 4)]);
  const float* taps = reinterpret_cast<const float*>(tile.filter);
  float filtered[kBinLength] = {};
#pragma unroll
  for (int t = 0; t < kTaps; ++t) {
    for (int i = 0; i < kBinLength; ++i) filtered[i] += taps[t] * samples[i + t];
  }
  float energy = 0;
  for (const float value : filtered) energy += value * value;
  return energy;
}

__global__ void __launch_bounds__(kThreads, 1) search(Args args) {
  __shared__ Tile tile;
  const int first = args.n * blockIdx.x / gridDim.x;
  const int end = args.n * (blockIdx.x + 1) / gridDim.x;

  for (int candidate = first; candidate < end; ++candidate) {
    load_tile(tile, args, candidate);
    __syncthreads();
    args.energies[kBins * candidate + threadIdx.x] = energy_of(tile, threadIdx.x);
    __syncthreads();
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  search<<<multiprocessors, kThreads, 0, stream>>>(args);
}
