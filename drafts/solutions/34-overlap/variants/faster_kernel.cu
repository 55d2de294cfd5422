// A kernel with a quarter of the loads, between the same two copies.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__constant__ float taps[kTaps];

// The results for the four samples in `*own`. Each load serves 16 products.
__device__ float4 filter_four(const float4* own) {
  float sums[4] = {};
  float4 newer = *own;
#pragma unroll 8
  for (int first_tap = 0; first_tap < kTaps; first_tap += 4) {
    const float4 older = *--own;
    const float window[] = {older.x, older.y, older.z, older.w, newer.x, newer.y, newer.z, newer.w};
    for (int k = 0; k < 4; ++k) {
      for (int i = 0; i < 4; ++i) sums[i] += taps[first_tap + k] * window[4 + i - k];
    }
    newer = older;
  }
  return {sums[0], sums[1], sums[2], sums[3]};
}

// One block for each record. `filtered` may be the same buffer as `echoes`.
__global__ void filter(const float* echoes, float* filtered, float* peaks) {
  constexpr int kZeros = kTaps / 4;
  constexpr int kFours = kLength / 4;
  __shared__ float4 padded[kZeros + kFours];
  __shared__ float warp_peaks[kThreads / 32];
  const auto* record = reinterpret_cast<const float4*>(echoes + blockIdx.x * kLength);
  auto* results = reinterpret_cast<float4*>(filtered + blockIdx.x * kLength);
  for (int i = threadIdx.x; i < kZeros + kFours; i += kThreads) {
    padded[i] = i < kZeros ? float4{} : record[i - kZeros];
  }
  __syncthreads();

  float peak = 0;
  for (int i = threadIdx.x; i < kFours; i += kThreads) {
    const float4 sums = filter_four(&padded[kZeros + i]);
    results[i] = sums;
    peak = fmaxf(peak, fmaxf(fabsf(sums.x), fabsf(sums.y)));
    peak = fmaxf(peak, fmaxf(fabsf(sums.z), fabsf(sums.w)));
  }

  for (int distance = 16; distance > 0; distance /= 2) {
    peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, distance));
  }
  if (threadIdx.x % 32 == 0) warp_peaks[threadIdx.x / 32] = peak;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (const float each : warp_peaks) peak = fmaxf(peak, each);
    peaks[blockIdx.x] = peak;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.records == 0) return;
  const size_t bytes = sizeof(float) * kLength * args.records;
  float* samples = args.device_samples;

  cudaMemcpyToSymbolAsync(taps, args.taps, sizeof(taps), 0, cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(samples, args.echoes, bytes, cudaMemcpyHostToDevice, stream);
  filter<<<args.records, kThreads, 0, stream>>>(samples, samples, args.device_peaks);
  cudaMemcpyAsync(args.filtered, samples, bytes, cudaMemcpyDeviceToHost, stream);
  cudaMemcpyAsync(args.peaks, args.device_peaks, args.records * sizeof(float),
                  cudaMemcpyDeviceToHost, stream);
}
