// Always lets one group stay in flight. In the last step, that is the group that it needs.
// expect: wrong_answer
#include <cuda_pipeline.h>

#include "lesson.h"

static_assert(kThreads == kBins, "a thread computes one bin");

// What a candidate needs, in pieces of 16 bytes.
struct Tile {
  float4 window[kWindow / 4];
  float4 decays[kFilters / 4];
};

__device__ void start_copies(Tile& tile, const Args& args, int candidate) {
  const auto* window =
      reinterpret_cast<const float4*>(args.samples + kFrame * args.frames[candidate]);
  const auto* decays = reinterpret_cast<const float4*>(args.decays + kFilters * candidate);
  const int t = threadIdx.x;
  if (t < kFilters / 4) __pipeline_memcpy_async(&tile.decays[t], &decays[t], 16);
  for (int i = 0; i < kWindow / 4; i += kThreads) {
    __pipeline_memcpy_async(&tile.window[i + t], &window[i + t], 16);
  }
  __pipeline_commit();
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

  if (first < end) start_copies(tiles[first % 2], args, first);
  for (int candidate = first; candidate < end; ++candidate) {
    __syncthreads();
    if (candidate + 1 < end) start_copies(tiles[(candidate + 1) % 2], args, candidate + 1);
    __pipeline_wait_prior(1);
    __syncthreads();
    args.energies[kBins * candidate + threadIdx.x] = energy_of(tiles[candidate % 2], threadIdx.x);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  search<<<multiprocessors, kThreads, 0, stream>>>(args);
}
