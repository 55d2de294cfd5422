// Fetches the next candidate even when there is none.
// expect: runtime_error or wrong_answer
#include <cuda_pipeline.h>

#include "lesson.h"

static_assert(kThreads == kBins, "a thread computes one bin");

// What a candidate needs, in pieces of 16 bytes.
struct Tile {
  float4 window[kWindow / 4];
  float4 filter[kTaps / 4];
};

__device__ void start_copies(Tile& tile, const Args& args, int candidate) {
  const auto* window =
      reinterpret_cast<const float4*>(args.samples + kFrame * args.frames[candidate]);
  const auto* filter = reinterpret_cast<const float4*>(args.taps + kTaps * candidate);
  const int t = threadIdx.x;
  if (t < kTaps / 4) {
    __pipeline_memcpy_async(&tile.filter[t], &filter[t], 16);
    __pipeline_memcpy_async(&tile.window[kOutputs / 4 + t], &window[kOutputs / 4 + t], 16);
  }
  for (int i = 0; i < kOutputs / 4; i += kThreads) {
    __pipeline_memcpy_async(&tile.window[i + t], &window[i + t], 16);
  }
  __pipeline_commit();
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

  if (first < end) start_copies(tiles[first % 2], args, first);
  for (int candidate = first; candidate < end; ++candidate) {
    __pipeline_wait_prior(0);
    __syncthreads();  // All copies to this tile have arrived, and nobody still reads the other.
    start_copies(tiles[(candidate + 1) % 2], args, candidate + 1);
    args.energies[kBins * candidate + threadIdx.x] = energy_of(tiles[candidate % 2], threadIdx.x);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  search<<<multiprocessors, kThreads, 0, stream>>>(args);
}
