#include "lesson.h"

constexpr int kThreads = 128;
// An odd number of 16-byte words, so that the lanes' wide loads fall in different banks.
constexpr int kOutputsPerThread = 12;
constexpr int kOutputsPerBlock = kThreads * kOutputsPerThread;
constexpr int kTileLength = kOutputsPerBlock + kTaps;

__device__ void load_tile(float* tile, const float* samples, std::size_t available) {
  if (available < kTileLength) {
    for (int k = threadIdx.x; k < kTileLength; k += kThreads)
      tile[k] = k < available ? samples[k] : 0;
    return;
  }
  for (int step = 0; step < kTileLength / 4; step += kThreads) {
    const int k = step + threadIdx.x;
    if (k < kTileLength / 4)
      reinterpret_cast<float4*>(tile)[k] = reinterpret_cast<const float4*>(samples)[k];
  }
}

__global__ void filter(const Args args) {
  alignas(16) __shared__ float tile[kTileLength];
  const std::size_t start = std::size_t{blockIdx.x} * kOutputsPerBlock;
  load_tile(tile, args.samples + start, args.n + kTaps - start);
  __syncthreads();

  // 35 loads feed 1536 multiply-adds.
  const int first = kOutputsPerThread * threadIdx.x;
  float sums[kOutputsPerThread] = {};
#pragma unroll
  for (int k = 0; k < kTaps; ++k) {
    for (int j = 0; j < kOutputsPerThread; ++j) sums[j] += args.taps[k] * tile[first + j + k];
  }

  float* filtered = args.filtered + start + first;
  if (start + kOutputsPerBlock <= args.n) {
    for (int j = 0; j < kOutputsPerThread; j += 4) {
      *reinterpret_cast<float4*>(filtered + j) = {sums[j], sums[j + 1], sums[j + 2], sums[j + 3]};
    }
  } else {
    for (int j = 0; j < kOutputsPerThread; ++j) {
      if (start + first + j < args.n) filtered[j] = sums[j];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kOutputsPerBlock - 1) / kOutputsPerBlock;
  filter<<<blocks, kThreads, 0, stream>>>(args);
}
