// WMMA, with tiles in shared memory and 4 by 2 fragments of sums for each warp.
#include <mma.h>

#include "lesson.h"

namespace wmma = nvcuda::wmma;

// A block's 8 warps are 2 high and 4 wide. Each has kRows by kColumns fragments of sums.
constexpr int kThreads = 256;
constexpr int kTile = 128;
constexpr int kRows = 4;
constexpr int kColumns = 2;
constexpr int kDepth = 32;
constexpr int kPitch = kDepth + 8;  // The padding avoids bank conflicts.

// Copies kDepth terms of kTile rows, 8 halves at a time. Places past an edge get zeros.
__device__ void load_tile(__half (*tile)[kPitch], const __half* __restrict__ from, int rows,
                          int terms, int k) {
  for (int done = 0; done < kTile * kDepth / 8; done += kThreads) {
    const int row = (done + threadIdx.x) / (kDepth / 8);
    const int term = (done + threadIdx.x) % (kDepth / 8) * 8;
    uint4 eight = {};
    if (row < rows && term < terms) eight = *reinterpret_cast<const uint4*>(&from[row * k + term]);
    *reinterpret_cast<uint4*>(&tile[row][term]) = eight;
  }
}

__global__ void __launch_bounds__(kThreads, 2) multiply(Args args) {
  const auto [a, b, c, m, n, k] = args;
  __shared__ __align__(32) __half tile_a[kTile][kPitch];
  __shared__ __align__(32) __half tile_b[kTile][kPitch];
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;
  const int warp_row = threadIdx.x / 32 / 4 * 16 * kRows;
  const int warp_column = threadIdx.x / 32 % 4 * 16 * kColumns;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kRows][kColumns];
  for (int r = 0; r < kRows; ++r) {
    for (int s = 0; s < kColumns; ++s) wmma::fill_fragment(sums[r][s], 0);
  }

  for (int first = 0; first < k; first += kDepth) {
    load_tile(tile_a, &a[tile_row * k + first], m - tile_row, k - first, k);
    load_tile(tile_b, &b[tile_column * k + first], n - tile_column, k - first, k);
    __syncthreads();
    for (int i = 0; i < kDepth; i += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a[kRows];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b[kColumns];
      for (int r = 0; r < kRows; ++r) {
        wmma::load_matrix_sync(of_a[r], &tile_a[warp_row + 16 * r][i], kPitch);
      }
      for (int s = 0; s < kColumns; ++s) {
        wmma::load_matrix_sync(of_b[s], &tile_b[warp_column + 16 * s][i], kPitch);
      }
      for (int r = 0; r < kRows; ++r) {
        for (int s = 0; s < kColumns; ++s) wmma::mma_sync(sums[r][s], of_a[r], of_b[s], sums[r][s]);
      }
    }
    __syncthreads();
  }

  for (int r = 0; r < kRows; ++r) {
    for (int s = 0; s < kColumns; ++s) {
      const int row = tile_row + warp_row + 16 * r;
      const int column = tile_column + warp_column + 16 * s;
      if (row >= m || column >= n) continue;
      wmma::store_matrix_sync(&c[row * n + column], sums[r][s], n, wmma::mem_row_major);
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);
  multiply<<<blocks, kThreads, 0, stream>>>(args);
}
