// Loads two candidates and then computes both. It waits half as often, and nothing overlaps.
// expect: too_slow
#include "lesson.h"

static_assert(kThreads == kBins, "a thread computes one bin");

// What a candidate needs, in pieces of 16 bytes.
struct Tile {
  float4 window[kWindow / 4];
  float4 decays[kFilters / 4];
};

// The part of a tile that one thread copies.
struct Share {
  float4 window[kWindow / 4 / kThreads];
  float4 decays;
};

__device__ Share load_share(const Args& args, int candidate) {
  const auto* window =
      reinterpret_cast<const float4*>(args.samples + kFrame * args.frames[candidate]);
  const auto* decays = reinterpret_cast<const float4*>(args.decays + kFilters * candidate);
  const int t = threadIdx.x;
  Share share;
  share.decays = decays[t % (kFilters / 4)];
  for (int i = 0; i < kWindow / 4; i += kThreads) share.window[i / kThreads] = window[i + t];
  return share;
}

__device__ void store_share(Tile& tile, const Share& share) {
  const int t = threadIdx.x;
  for (int i = 0; i < kWindow / 4; i += kThreads) tile.window[i + t] = share.window[i / kThreads];
  if (t < kFilters / 4) tile.decays[t] = share.decays;
}

__device__ float energy_of(const Tile& tile, int bin) {
  const float* decays = reinterpret_cast<const float*>(tile.decays);
  float levels[kFilters] = {};
#pragma unroll 3  // If it unrolls all, the compiler puts the multiply-adds in a slower order.
  for (int i = 0; i < kBinLength / 4; ++i) {
    const float4 piece = tile.window[bin * (kBinLength / 4) + i];
    const float samples[] = {piece.x, piece.y, piece.z, piece.w};
    for (const float sample : samples) {
      for (int k = 0; k < kFilters; ++k) levels[k] = decays[k] * levels[k] + sample;
    }
  }
  float sums[4] = {};
  for (int k = 0; k < kFilters; ++k) sums[k % 4] += levels[k] * levels[k];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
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
