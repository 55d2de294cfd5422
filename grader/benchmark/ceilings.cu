// Keeps one arithmetic unit as busy as it can be: independent multiply-adds, and no memory traffic.

#include <cuda_runtime.h>

#include "ceilings.h"

constexpr int kChains = 8;

__device__ double sink;

template <class T, bool packed = false>
__global__ void multiply_add(T one) {
  T values[kChains];
  for (int c = 0; c < kChains; ++c) values[c] = one * (threadIdx.x + c) / kThreads;
#pragma unroll 64
  for (int step = 0; step < kInstructionsPerThread / kChains; ++step) {
    for (T& value : values) {
      if constexpr (packed) {
        value = __dp4a(value, one, value);
      } else {
        value = value * value - one;
      }
    }
  }
  T sum = 0;
  for (const T value : values) sum += value;
  if (sum == 12345 * one) sink = sum;  // Keeps the work alive.
}

void solve(const Args& args, cudaStream_t stream) {
  const auto launch = [&](auto kernel) { kernel<<<args.blocks, kThreads, 0, stream>>>(args.one); };
  if (args.unit == Unit::fp32) launch(multiply_add<float>);
  if (args.unit == Unit::fp64) launch(multiply_add<double>);
  if (args.unit == Unit::int32) launch(multiply_add<unsigned>);
  if (args.unit == Unit::dp4a) launch(multiply_add<unsigned, true>);
}
