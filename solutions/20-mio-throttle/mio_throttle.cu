#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kThreads = 32;
// An odd number of 16-byte words, so that the lanes' wide loads fall in different banks.
constexpr int kOutputsPerThread = 20;
constexpr int kOutputsPerBlock = kThreads * kOutputsPerThread;
constexpr int kTileLength = kOutputsPerBlock + kTaps;

// Two neighbouring outputs take two taps, a and b, with three products in place of four:
//   a * x0 + b * x1 = a * (x0 - x1) + (a + b) * x1
//   a * x1 + b * x2 = b * (x2 - x1) + (a + b) * x1
// These three functions give the products' two factors, and the outputs from the products.
float3 split_taps(float a, float b) { return {a, a + b, b}; }
__device__ float3 split_samples(float x0, float x1, float x2) { return {x0 - x1, x1, x2 - x1}; }
__device__ float2 join(float3 products) {
  return {products.x + products.y, products.z + products.y};
}

// Each of those products is a filter of half the length, which can be split again. So four outputs
// take four taps with nine products in place of 16.
struct Nine {
  float3 x, y, z;
};

struct SplitTaps {
  Nine fours[kTaps / 4];
};

__device__ void add_products(float3& sums, float3 taps, float3 samples) {
  sums = {sums.x + taps.x * samples.x, sums.y + taps.y * samples.y, sums.z + taps.z * samples.z};
}

__device__ void add_products(Nine& sums, const Nine& taps, const float* x) {
  const float3 a = split_samples(x[0], x[1], x[2]);
  const float3 b = split_samples(x[2], x[3], x[4]);
  const float3 c = split_samples(x[4], x[5], x[6]);
  add_products(sums.x, taps.x, split_samples(a.x, b.x, c.x));
  add_products(sums.y, taps.y, split_samples(a.y, b.y, c.y));
  add_products(sums.z, taps.z, split_samples(a.z, b.z, c.z));
}

__device__ float4 join(const Nine& products) {
  const float2 x = join(products.x), y = join(products.y), z = join(products.z);
  const float2 low = join(float3{x.x, y.x, z.x}), high = join(float3{x.y, y.y, z.y});
  return {low.x, low.y, high.x, high.y};
}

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

__global__ void __launch_bounds__(kThreads)
    filter(const float* samples, float* filtered, unsigned n, const SplitTaps taps) {
  alignas(16) __shared__ float tile[kTileLength];
  const unsigned start = blockIdx.x * kOutputsPerBlock;
  load_tile(tile, samples + start, n + kTaps - start);

  // The compiler loads each sample once, and forms each difference once.
  float* own = tile + kOutputsPerThread * threadIdx.x;
  Nine sums[kOutputsPerThread / 4] = {};
#pragma unroll
  for (int k = 0; k < kTaps; k += 4) {
    for (int j = 0; j < kOutputsPerThread; j += 4)
      add_products(sums[j / 4], taps.fours[k / 4], own + j + k);
  }

  // The outputs pass through the tile, so that a warp's stores are adjacent.
  __syncthreads();
  for (int j = 0; j < kOutputsPerThread / 4; ++j) reinterpret_cast<float4*>(own)[j] = join(sums[j]);
  __syncthreads();
  if (start + kOutputsPerBlock <= n) {
    for (int j = 0; j < kOutputsPerThread / 4; ++j) {
      const int k = j * kThreads + threadIdx.x;
      reinterpret_cast<float4*>(filtered + start)[k] = reinterpret_cast<float4*>(tile)[k];
    }
  } else {
#pragma unroll 1
    for (unsigned k = threadIdx.x; k < n - start; k += kThreads) filtered[start + k] = tile[k];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  SplitTaps taps;
  for (int k = 0; k < kTaps; k += 4) {
    const float3 a = split_taps(args.taps[k], args.taps[k + 1]);
    const float3 b = split_taps(args.taps[k + 2], args.taps[k + 3]);
    taps.fours[k / 4] = {split_taps(a.x, b.x), split_taps(a.y, b.y), split_taps(a.z, b.z)};
  }
  const unsigned blocks = (args.n + kOutputsPerBlock - 1) / kOutputsPerBlock;
  filter<<<blocks, kThreads, 0, stream>>>(args.samples, args.filtered, args.n, taps);
}
