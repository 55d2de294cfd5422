#include <algorithm>
#include <initializer_list>

#include "lesson.h"

constexpr int kThreads = 1024;
constexpr int kLoadsPerThread = 2;

constexpr int kLanes = 32;
constexpr int kPixelsPerLoad = sizeof(uint4);
constexpr int kLoadsPerTile = kThreads * kLoadsPerThread;

// `own_bins` is a lane's histogram, whose counters lie kLanes words apart.
__device__ void count_pixel(unsigned* own_bins, unsigned level) {
  atomicAdd(own_bins + level * kLanes, 1);
}

// Byte k of a word. This is one instruction, where a shift and a mask are two.
__device__ unsigned byte_of(unsigned word, int k) { return __byte_perm(word, 0, 0x4440 + k); }

__device__ void count_sixteen(unsigned* own_bins, uint4 pixels) {
  for (const unsigned word : {pixels.x, pixels.y, pixels.z, pixels.w}) {
#pragma unroll
    for (int k = 0; k < 4; ++k) count_pixel(own_bins, byte_of(word, k));
  }
}

__global__ void __launch_bounds__(kThreads)
    count_levels(const unsigned char* __restrict__ pixels, unsigned* counts, unsigned n) {
  // One histogram for each lane. Lane i only ever counts in bank i, so no image can cause a bank
  // conflict.
  __shared__ unsigned bins[kLevels * kLanes];
  unsigned* own_bins = bins + threadIdx.x % kLanes;
  static_assert(kLevels * kLanes % kThreads == 0);
#pragma unroll
  for (int i = 0; i < kLevels * kLanes; i += kThreads) bins[i + threadIdx.x] = 0;
  __syncthreads();

  const uint4* sixteens = reinterpret_cast<const uint4*>(pixels);
  const unsigned loads = n / kPixelsPerLoad;
  const unsigned stride = gridDim.x * kThreads;
  unsigned i = blockIdx.x * kThreads + threadIdx.x;
  for (; i + (kLoadsPerThread - 1) * stride < loads; i += kLoadsPerThread * stride) {
    // All of these loads are in flight before the first is used.
    uint4 loaded[kLoadsPerThread];
#pragma unroll
    for (int k = 0; k < kLoadsPerThread; ++k) loaded[k] = sixteens[i + k * stride];
#pragma unroll
    for (int k = 0; k < kLoadsPerThread; ++k) count_sixteen(own_bins, loaded[k]);
  }
#pragma unroll 1
  for (; i < loads; i += stride) count_sixteen(own_bins, sixteens[i]);
  if (blockIdx.x == 0 && threadIdx.x < n % kPixelsPerLoad) {
    count_pixel(own_bins, pixels[loads * kPixelsPerLoad + threadIdx.x]);
  }
  __syncthreads();

  for (unsigned level = threadIdx.x; level < kLevels; level += kThreads) {
    unsigned count = 0;
    // Each thread starts at another copy, so that a warp reads 32 different banks.
#pragma unroll 8
    for (unsigned k = 0; k < kLanes; ++k) count += bins[level * kLanes + (level + k) % kLanes];
    if (count > 0) atomicAdd(&counts[level], count);
  }
}

// As many blocks as the card can run at once. More would only add histograms to merge.
int resident_blocks() {
  int device = 0, multiprocessors = 0, blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count_levels, kThreads, 0);
  return multiprocessors * blocks_each;
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
  const int tiles = args.n / (kLoadsPerTile * kPixelsPerLoad);
  const int blocks = std::clamp(tiles, 1, resident_blocks());
  count_levels<<<blocks, kThreads, 0, stream>>>(args.pixels, args.counts, args.n);
}
