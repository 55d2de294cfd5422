// Drops the barrier between the store of a warp's result and the other warps' loads.
// expect: wrong_answer
#include <cfloat>

#include "lesson.h"

constexpr int kThreads = 512;

// Combines one value from each thread of the block. Every thread gets the result.
template <class Combine>
__device__ float block_reduce(float value, Combine combine) {
  __shared__ float of_warps[kThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  value = of_warps[0];
  for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);
  __syncthreads();  // The next call may use of_warps again.
  return value;
}

__device__ float block_max(float value) {
  return block_reduce(value, [](float a, float b) { return fmaxf(a, b); });
}

__device__ float block_sum(float value) {
  return block_reduce(value, [](float a, float b) { return a + b; });
}

__device__ float max_of(float4 x) { return fmaxf(fmaxf(x.x, x.y), fmaxf(x.z, x.w)); }
__device__ float sum_of(float4 x) { return (x.x + x.y) + (x.z + x.w); }
__device__ float4 times(float4 x, float y) { return {x.x * y, x.y * y, x.z * y, x.w * y}; }

__device__ float4 exp_of(float4 x, float offset) {
  return {expf(x.x - offset), expf(x.y - offset), expf(x.z - offset), expf(x.w - offset)};
}

// One block for each row, which has `fours` groups of four logits.
__global__ void softmax_rows(const float4* __restrict__ logits, float4* __restrict__ probabilities,
                             int fours) {
  logits += blockIdx.x * fours;
  probabilities += blockIdx.x * fours;

  // The sum is of exp(x - own_largest). The start is finite, because -INFINITY minus itself is NaN.
  float own_largest = -FLT_MAX;
  float sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 x = logits[i];
    const float larger = fmaxf(own_largest, max_of(x));
    sum = sum * expf(own_largest - larger) + sum_of(exp_of(x, larger));
    own_largest = larger;
  }
  const float largest = block_max(own_largest);
  const float scale = 1 / block_sum(sum * expf(own_largest - largest));

#pragma unroll 4
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    probabilities[i] = times(exp_of(logits[i], largest), scale);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  softmax_rows<<<args.rows, kThreads, 0, stream>>>(reinterpret_cast<const float4*>(args.logits),
                                                   reinterpret_cast<float4*>(args.probabilities),
                                                   args.columns / 4);
}
