// Loads two candidates and then computes both. It waits half as often, and nothing overlaps.
// expect: too_slow
#include "lesson.h"

static_assert(kThreads == kBins, "a thread computes one bin");

// What a candidate needs, in pieces of 16 bytes.
struct Tile {
  float4 window[kWindow / 4];
  float4 filter[kTaps / 4];
};

// The part of a tile that one thread copies.
struct Share {
  float4 window[kOutputs / 4 / kThreads];
  float4 window_end;
  float4 filter;
};

__device__ Share load_share(const Args& args, int candidate) {
  const auto* window =
      reinterpret_cast<const float4*>(args.samples + kFrame * args.frames[candidate]);
  const auto* filter = reinterpret_cast<const float4*>(args.taps + kTaps * candidate);
  const int t = threadIdx.x;
  Share share;
  share.filter = filter[t % (kTaps / 4)];
  share.window_end = window[kOutputs / 4 + t % (kTaps / 4)];
  for (int i = 0; i < kOutputs / 4; i += kThreads) share.window[i / kThreads] = window[i + t];
  return share;
}

__device__ void store_share(Tile& tile, const Share& share) {
  const int t = threadIdx.x;
  for (int i = 0; i < kOutputs / 4; i += kThreads) tile.window[i + t] = share.window[i / kThreads];
  if (t < kTaps / 4) {
    tile.window[kOutputs / 4 + t] = share.window_end;
    tile.filter[t] = share.filter;
  }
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
  __shared__ Tile tiles[2];
  const int first = args.n * blockIdx.x / gridDim.x;
  const int end = args.n * (blockIdx.x + 1) / gridDim.x;

  for (int candidate = first; candidate < end; candidate += 2) {
    const Share one = load_share(args, candidate);
    const Share two = load_share(args, min(candidate + 1, end - 1));
    store_share(tiles[0], one);
    store_share(tiles[1], two);
    __syncthreads();
    for (int i = 0; i < min(2, end - candidate); ++i) {
      args.energies[kBins * (candidate + i) + threadIdx.x] = energy_of(tiles[i], threadIdx.x);
    }
    __syncthreads();
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  search<<<multiprocessors, kThreads, 0, stream>>>(args);
}
