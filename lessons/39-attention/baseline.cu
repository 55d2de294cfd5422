#include <mma.h>

#include <algorithm>

#include "lesson.h"

namespace wmma = nvcuda::wmma;

// A block works on tiles of 64 by 64, and each of its warps on 16 rows of a tile.
constexpr int kTile = 64;
constexpr int kThreads = 128;
constexpr int kPitch = kTile + 8;  // The padding avoids bank conflicts.
static_assert(kHeadSize == kTile);

using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major>;
using RightTransposed = wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// Copies a tile from a matrix that has `rows` and `columns` left. The rest becomes 0.
__device__ void load_tile(__half (*tile)[kPitch], const __half* from, int pitch, int rows,
                          int columns) {
#pragma unroll
  for (int first = 0; first < kTile; first += kThreads / 8) {
    const int row = first + threadIdx.x / 8, column = threadIdx.x % 8 * 8;
    uint4 eight = {};
    if (row < rows && column < columns) {
      eight = *reinterpret_cast<const uint4*>(from + row * pitch + column);
    }
    *reinterpret_cast<uint4*>(&tile[row][column]) = eight;
  }
}

// scores = kScale * queries * transpose(keys). A block makes one tile.
__global__ void write_scores(const __half* __restrict__ queries, const __half* __restrict__ keys,
                             float* scores, int tokens) {
  __shared__ alignas(32) __half query_tile[kTile][kPitch], key_tile[kTile][kPitch];
  const int first_key = blockIdx.x * kTile, first_query = blockIdx.y * kTile;
  const int head = blockIdx.z * tokens, row = threadIdx.x / 32 * 16;

  load_tile(query_tile, queries + (head + first_query) * kHeadSize, kHeadSize, tokens - first_query,
            kHeadSize);
  load_tile(key_tile, keys + (head + first_key) * kHeadSize, kHeadSize, tokens - first_key,
            kHeadSize);
  __syncthreads();
  if (first_query + row >= tokens) return;

  Left query[4];
  for (int k = 0; k < 4; ++k) wmma::load_matrix_sync(query[k], &query_tile[row][16 * k], kPitch);
  scores += std::size_t(head + first_query + row) * tokens + first_key;
  for (int n = 0; n < 4 && first_key + 16 * n < tokens; ++n) {
    Sums sums;
    wmma::fill_fragment(sums, 0);
    for (int k = 0; k < 4; ++k) {
      RightTransposed key;
      wmma::load_matrix_sync(key, &key_tile[16 * n][16 * k], kPitch);
      wmma::mma_sync(sums, query[k], key, sums);
    }
    for (float& sum : sums.x) sum *= kScale;
    wmma::store_matrix_sync(scores + 16 * n, sums, tokens, wmma::mem_row_major);
  }
}

struct alignas(8) FourHalves {
  __half x, y, z, w;
};

// weights = softmax(scores), as in lesson 30. A block takes one row, of `fours` groups of four.
__global__ void write_weights(const float4* __restrict__ scores, FourHalves* __restrict__ weights,
                              int fours) {
  __shared__ float largest_of_warps[kThreads / 32], sum_of_warps[kThreads / 32];
  const std::size_t first = std::size_t{blockIdx.x} * fours;
  float own_largest = -1e30f, sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 x = scores[first + i];
    const float m = fmaxf(own_largest, fmaxf(fmaxf(x.x, x.y), fmaxf(x.z, x.w)));
    sum = sum * __expf(own_largest - m) + __expf(x.x - m) + __expf(x.y - m) + __expf(x.z - m) +
          __expf(x.w - m);
    own_largest = m;
  }

  float largest = own_largest;
  for (int d = 16; d > 0; d /= 2) largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, d));
  if (threadIdx.x % 32 == 0) largest_of_warps[threadIdx.x / 32] = largest;
  __syncthreads();
  for (const float each : largest_of_warps) largest = fmaxf(largest, each);

  sum *= __expf(own_largest - largest);
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(0xffffffff, sum, d);
  if (threadIdx.x % 32 == 0) sum_of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = 0;
  for (const float each : sum_of_warps) sum += each;

  const auto weight = [largest, scale = 1 / sum](float x) {
    return __float2half(__expf(x - largest) * scale);
  };
#pragma unroll 4
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 x = scores[first + i];
    weights[first + i] = {weight(x.x), weight(x.y), weight(x.z), weight(x.w)};
  }
}

// output = weights * values. A block takes 64 queries.
__global__ void write_output(const __half* __restrict__ weights, const __half* __restrict__ values,
                             __half* output, int tokens) {
  __shared__ alignas(32) __half weight_tile[kTile][kPitch], value_tile[kTile][kPitch];
  __shared__ alignas(32) float results[kTile][kPitch];
  const int first_query = blockIdx.x * kTile, rows = min(kTile, tokens - first_query);
  const int head = blockIdx.y * tokens, row = threadIdx.x / 32 * 16;
  weights += std::size_t(head + first_query) * tokens;

  Sums sums[4];
  for (Sums& each : sums) wmma::fill_fragment(each, 0);
  for (int first_key = 0; first_key < tokens; first_key += kTile) {
    load_tile(weight_tile, weights + first_key, tokens, rows, tokens - first_key);
    load_tile(value_tile, values + (head + first_key) * kHeadSize, kHeadSize, tokens - first_key,
              kHeadSize);
    __syncthreads();
    for (int k = 0; k < 4; ++k) {
      Left weight;
      wmma::load_matrix_sync(weight, &weight_tile[row][16 * k], kPitch);
      for (int n = 0; n < 4; ++n) {
        Right value;
        wmma::load_matrix_sync(value, &value_tile[16 * k][16 * n], kPitch);
        wmma::mma_sync(sums[n], weight, value, sums[n]);
      }
    }
    __syncthreads();
  }

  for (int n = 0; n < 4; ++n) {
    wmma::store_matrix_sync(&results[row][16 * n], sums[n], kPitch, wmma::mem_row_major);
  }
  __syncthreads();
  output += (head + first_query) * kHeadSize;
  for (int i = threadIdx.x; i < rows * kHeadSize; i += kThreads) {
    output[i] = __float2half(results[i / kHeadSize][i % kHeadSize]);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const int tokens = args.tokens, tiles = (tokens + kTile - 1) / kTile;
  const std::size_t pairs = std::size_t(tokens) * tokens;
  const int heads_at_once = args.scratch_bytes / (pairs * (sizeof(float) + sizeof(__half)));
  auto* scores = static_cast<float*>(args.scratch);
  auto* weights = reinterpret_cast<__half*>(scores + heads_at_once * pairs);

  for (int head = 0; head < args.heads; head += heads_at_once) {
    const int heads = std::min(heads_at_once, args.heads - head);
    const int first = head * tokens * kHeadSize;
    write_scores<<<dim3(tiles, tiles, heads), kThreads, 0, stream>>>(
        args.queries + first, args.keys + first, scores, tokens);
    write_weights<<<heads * tokens, kThreads, 0, stream>>>(reinterpret_cast<const float4*>(scores),
                                                           reinterpret_cast<FourHalves*>(weights),
                                                           tokens / 4);
    write_output<<<dim3(tiles, heads), kThreads, 0, stream>>>(weights, args.values + first,
                                                              args.output + first, tokens);
  }
}
