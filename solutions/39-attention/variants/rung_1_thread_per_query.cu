// One kernel with an online softmax, in which each thread has one query. The scores stay on the SM,
// but the products no longer use the tensor cores.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kKeysPerTile = 16;  // This divides the number of tokens, so every tile is full.

__global__ void __launch_bounds__(kThreads)
    attend(const __half* __restrict__ queries, const __half* __restrict__ keys,
           const __half* __restrict__ values, __half* __restrict__ output, int tokens) {
  __shared__ alignas(16) float key_tile[kKeysPerTile * kHeadSize],
      value_tile[kKeysPerTile * kHeadSize];
  const int head = blockIdx.y * tokens, token = blockIdx.x * kThreads + threadIdx.x;

  float query[kHeadSize], result[kHeadSize] = {};
  for (int d = 0; d < kHeadSize; ++d) {
    query[d] = kScale * __half2float(queries[(head + min(token, tokens - 1)) * kHeadSize + d]);
  }

  float largest = -INFINITY, sum = 0;
  for (int first_key = 0; first_key < tokens; first_key += kKeysPerTile) {
    __syncthreads();
    for (int i = threadIdx.x; i < kKeysPerTile * kHeadSize; i += kThreads) {
      key_tile[i] = __half2float(keys[(head + first_key) * kHeadSize + i]);
      value_tile[i] = __half2float(values[(head + first_key) * kHeadSize + i]);
    }
    __syncthreads();

#pragma unroll 1
    for (int j = 0; j < kKeysPerTile; ++j) {
      float score = 0;
      for (int d = 0; d < kHeadSize; ++d) score += query[d] * key_tile[j * kHeadSize + d];
      const float larger = fmaxf(largest, score);
      const float correction = __expf(largest - larger), weight = __expf(score - larger);
      largest = larger;
      sum = sum * correction + weight;
      for (int d = 0; d < kHeadSize; ++d) {
        result[d] = result[d] * correction + weight * value_tile[j * kHeadSize + d];
      }
    }
  }

  if (token >= tokens) return;
  const float scale = 1 / sum;
  for (int d = 0; d < kHeadSize; ++d)
    output[(head + token) * kHeadSize + d] = __float2half(result[d] * scale);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.heads == 0) return;
  const dim3 grid((args.tokens + kThreads - 1) / kThreads, args.heads);
  attend<<<grid, kThreads, 0, stream>>>(args.queries, args.keys, args.values, args.output,
                                        args.tokens);
}
