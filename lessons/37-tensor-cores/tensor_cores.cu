#include "lesson.h"

constexpr int kSide = 16;      // A block has kSide by kSide threads,
constexpr int kPerThread = 4;  // and a thread has this many rows and columns of results.
constexpr int kTile = kSide * kPerThread;
constexpr int kDepth = 16;

using Tile = float[kDepth][kTile + 4];

// Copies kDepth terms of kTile rows, and transposes them. Past the edge, it repeats the last row.
__device__ void load_tile(Tile& tile, const __half* __restrict__ from, int rows, int k) {
  for (int done = 0; done < kTile; done += kSide) {
    const int row = done + threadIdx.y;
    tile[threadIdx.x][row] = __half2float(from[min(row, rows - 1) * k + threadIdx.x]);
  }
}

__global__ void multiply(const __half* __restrict__ a, const __half* __restrict__ b,
                         float* __restrict__ c, int m, int n, int k) {
  __shared__ __align__(16) Tile tile_a;
  __shared__ __align__(16) Tile tile_b;
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;
  const int own_row = threadIdx.y * kPerThread;
  const int own_column = threadIdx.x * kPerThread;

  float sums[kPerThread][kPerThread] = {};
  for (int first = 0; first < k; first += kDepth) {
    load_tile(tile_a, &a[tile_row * k + first], m - tile_row, k);
    load_tile(tile_b, &b[tile_column * k + first], n - tile_column, k);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      for (int r = 0; r < kPerThread; ++r) {
        for (int s = 0; s < kPerThread; ++s) {
          sums[r][s] += tile_a[i][own_row + r] * tile_b[i][own_column + s];
        }
      }
    }
    __syncthreads();
  }

  for (int r = 0; r < kPerThread; ++r) {
    for (int s = 0; s < kPerThread; ++s) {
      const int row = tile_row + own_row + r;
      const int column = tile_column + own_column + s;
      if (row < m && column < n) c[row * n + column] = sums[r][s];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);
  multiply<<<blocks, dim3(kSide, kSide), 0, stream>>>(args.a, args.b, args.c, args.m, args.n,
                                                      args.k);
}
