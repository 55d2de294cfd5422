// Corrects the sum of the weights when the maximum grows, but not the weighted sum of the values.
// expect: wrong_answer
#include <mma.h>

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

constexpr int kFloatPitch = kTile + 4;
constexpr int kOwn = kTile / 2;  // Two lanes share a row, and each has this many columns.

// A block takes 64 queries through all the keys, one tile at a time.
__global__ void __launch_bounds__(kThreads)
    attend(const __half* __restrict__ queries, const __half* __restrict__ keys,
           const __half* __restrict__ values, __half* output, int tokens) {
  __shared__ alignas(32) __half key_tile[kTile][kPitch], value_tile[kTile][kPitch];
  // A warp uses only its own 16 rows of these two.
  __shared__ alignas(32) __half weights[kTile][kPitch];
  __shared__ alignas(32) float products[kTile][kFloatPitch];
  const int head = blockIdx.y * tokens, first_query = blockIdx.x * kTile;
  const int warp_row = threadIdx.x / 32 * 16;
  const int row = warp_row + threadIdx.x % 16, column = threadIdx.x % 32 / 16 * kOwn;

  load_tile(key_tile, queries + (head + first_query) * kHeadSize, kHeadSize, tokens - first_query,
            kHeadSize);
  __syncthreads();
  Left query[4];
  for (int k = 0; k < 4; ++k) wmma::load_matrix_sync(query[k], &key_tile[warp_row][16 * k], kPitch);

  // Both `sum` and `result` are of weights exp(score - largest).
  float largest = -INFINITY, sum = 0, result[kOwn] = {};
  for (int first_key = 0; first_key < tokens; first_key += kTile) {
    const int keys_left = tokens - first_key;
    __syncthreads();  // All warps have finished with the previous tiles.
    load_tile(key_tile, keys + (head + first_key) * kHeadSize, kHeadSize, keys_left, kHeadSize);
    load_tile(value_tile, values + (head + first_key) * kHeadSize, kHeadSize, keys_left, kHeadSize);
    __syncthreads();

    for (int n = 0; n < 4; ++n) {
      Sums sums;
      wmma::fill_fragment(sums, 0);
      for (int k = 0; k < 4; ++k) {
        RightTransposed key;
        wmma::load_matrix_sync(key, &key_tile[16 * n][16 * k], kPitch);
        wmma::mma_sync(sums, query[k], key, sums);
      }
      wmma::store_matrix_sync(&products[warp_row][16 * n], sums, kFloatPitch, wmma::mem_row_major);
    }
    __syncwarp();

    float scores[kOwn], larger = largest;
    for (int j = 0; j < kOwn; ++j) scores[j] = kScale * products[row][column + j];
    for (int j = 0; j < kOwn; ++j) {
      if (column + j >= keys_left) scores[j] = -INFINITY;
      larger = fmaxf(larger, scores[j]);
    }
    larger = fmaxf(larger, __shfl_xor_sync(0xffffffff, larger, 16));
    const float correction = __expf(largest - larger);
    largest = larger;
    sum *= correction;
    for (int j = 0; j < kOwn; j += 2) {
      const float a = __expf(scores[j] - largest), b = __expf(scores[j + 1] - largest);
      sum += a + b;
      *reinterpret_cast<__half2*>(&weights[row][column + j]) = __floats2half2_rn(a, b);
    }
    __syncwarp();

    Left weight[4];
    for (int k = 0; k < 4; ++k)
      wmma::load_matrix_sync(weight[k], &weights[warp_row][16 * k], kPitch);
    for (int n = 0; n < 4; ++n) {
      Sums sums;
      wmma::fill_fragment(sums, 0);
      for (int k = 0; k < 4; ++k) {
        Right value;
        wmma::load_matrix_sync(value, &value_tile[16 * k][16 * n], kPitch);
        wmma::mma_sync(sums, weight[k], value, sums);
      }
      wmma::store_matrix_sync(&products[warp_row][16 * n], sums, kFloatPitch, wmma::mem_row_major);
    }
    __syncwarp();
    for (int d = 0; d < kOwn; ++d) result[d] += products[row][column + d];
  }

  const float scale = 1 / (sum + __shfl_xor_sync(0xffffffff, sum, 16));
  if (first_query + row >= tokens) return;
  auto* pairs =
      reinterpret_cast<__half2*>(output + (head + first_query + row) * kHeadSize + column);
  for (int d = 0; d < kOwn; d += 2)
    pairs[d / 2] = __floats2half2_rn(result[d] * scale, result[d + 1] * scale);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.heads == 0) return;
  const dim3 grid((args.tokens + kTile - 1) / kTile, args.heads);
  attend<<<grid, kThreads, 0, stream>>>(args.queries, args.keys, args.values, args.output,
                                        args.tokens);
}
