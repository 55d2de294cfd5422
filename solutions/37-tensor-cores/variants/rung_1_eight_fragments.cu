// 4 by 2 fragments of sums for each warp, with factors loaded straight from global memory.
// expect: too_slow
#include <mma.h>

#include "lesson.h"

namespace wmma = nvcuda::wmma;

// A block's 8 warps are 2 high and 4 wide. Each has kRows by kColumns fragments of sums.
constexpr int kThreads = 256;
constexpr int kTile = 128;
constexpr int kRows = 4;
constexpr int kColumns = 2;

__global__ void __launch_bounds__(kThreads, 2) multiply(Args args) {
  const auto [a, b, c, m, n, k] = args;
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;
  const int warp_row = threadIdx.x / 32 / 4 * 16 * kRows;
  const int warp_column = threadIdx.x / 32 % 4 * 16 * kColumns;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kRows][kColumns];
  for (int r = 0; r < kRows; ++r) {
    for (int s = 0; s < kColumns; ++s) wmma::fill_fragment(sums[r][s], 0);
  }

  // Past an edge, a warp loads the last fragment, for sums that are never stored.
  for (int i = 0; i < k; i += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a[kRows];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b[kColumns];
    for (int r = 0; r < kRows; ++r) {
      const int row = min(tile_row + warp_row + 16 * r, m - 16);
      wmma::load_matrix_sync(of_a[r], &a[row * k + i], k);
    }
    for (int s = 0; s < kColumns; ++s) {
      const int column = min(tile_column + warp_column + 16 * s, n - 16);
      wmma::load_matrix_sync(of_b[s], &b[column * k + i], k);
    }
    for (int r = 0; r < kRows; ++r) {
      for (int s = 0; s < kColumns; ++s) wmma::mma_sync(sums[r][s], of_a[r], of_b[s], sums[r][s]);
    }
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
