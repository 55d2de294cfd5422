#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kThreads = 64;
// An odd number of 16-byte words, so that the lanes' wide loads fall in different banks.
constexpr int kOutputsPerThread = 12;
constexpr int kOutputsPerBlock = kThreads * kOutputsPerThread;
constexpr int kTileLength = kOutputsPerBlock + kTaps;

// The sum of each even tap and the one after it.
struct Pairs {
  float taps[kTaps / 2];
};

// All of a thread's copies are in flight at once. No stored output needs what a short tile lacks.
__device__ void load_tile(float* tile, const float* samples, unsigned available) {
  if (available < kTileLength) {
#pragma unroll 1
    for (unsigned k = threadIdx.x; k < available; k += kThreads)
      __pipeline_memcpy_async(tile + k, samples + k, sizeof(float));
  } else {
    for (int step = 0; step < kTileLength; step += 4 * kThreads) {
      const int k = step + 4 * threadIdx.x;
      if (k < kTileLength) __pipeline_memcpy_async(tile + k, samples + k, sizeof(float4));
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

__global__ void __launch_bounds__(kThreads) filter(const Args args, const Pairs pairs) {
  alignas(16) __shared__ float tile[kTileLength];
  const unsigned n = args.n;
  const unsigned start = blockIdx.x * kOutputsPerBlock;
  load_tile(tile, args.samples + start, n + kTaps - start);

  // Two neighbouring outputs take two taps with three multiply-adds, of which one serves both. The
  // compiler loads each sample once, and forms each difference once.
  const unsigned first = kOutputsPerThread * threadIdx.x;
  float sums[kOutputsPerThread] = {};
  float common[kOutputsPerThread / 2] = {};
#pragma unroll
  for (int k = 0; k < kTaps; k += 2) {
    for (int j = 0; j < kOutputsPerThread; j += 2) {
      const float* x = tile + first + j + k;
      common[j / 2] += pairs.taps[k / 2] * x[1];
      sums[j] += args.taps[k] * (x[0] - x[1]);
      sums[j + 1] += args.taps[k + 1] * (x[2] - x[1]);
    }
  }
  for (int j = 0; j < kOutputsPerThread; ++j) sums[j] += common[j / 2];

  float* filtered = args.filtered + start + first;
  if (start + kOutputsPerBlock <= n) {
    for (int j = 0; j < kOutputsPerThread; j += 4) {
      *reinterpret_cast<float4*>(filtered + j) = {sums[j], sums[j + 1], sums[j + 2], sums[j + 3]};
    }
  } else {
    for (int j = 0; j < kOutputsPerThread; ++j) {
      if (start + first + j < n) filtered[j] = sums[j];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  Pairs pairs;
  for (int k = 0; k < kTaps; k += 2) pairs.taps[k / 2] = args.taps[k] + args.taps[k + 1];
  const unsigned blocks = (args.n + kOutputsPerBlock - 1) / kOutputsPerBlock;
  filter<<<blocks, kThreads, 0, stream>>>(args, pairs);
}
