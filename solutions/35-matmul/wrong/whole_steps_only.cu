// Drops the last terms when k is not a multiple of the tile's depth.
// expect: wrong_answer
#include "lesson.h"

constexpr int kSide = 16;      // A block has kSide by kSide threads,
constexpr int kPerThread = 4;  // and a thread has this many rows and columns of results.
constexpr int kTile = kSide * kPerThread;
constexpr int kDepth = 16;

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int m, int n, int k) {
  __shared__ float tile_a[kTile][kDepth];
  __shared__ float tile_b[kDepth][kTile];
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;
  const int own_row = threadIdx.y * kPerThread;
  const int own_column = threadIdx.x * kPerThread;
  const int thread = threadIdx.y * kSide + threadIdx.x;

  float sums[kPerThread][kPerThread] = {};
  for (int first = 0; first + kDepth <= k; first += kDepth) {
    for (int done = 0; done < kTile * kDepth; done += kSide * kSide) {
      const int e = done + thread;
      const int row = tile_row + e / kDepth;
      const int a_term = first + e % kDepth;
      tile_a[e / kDepth][e % kDepth] = row < m && a_term < k ? a[row * k + a_term] : 0;
      const int b_term = first + e / kTile;
      const int column = tile_column + e % kTile;
      tile_b[e / kTile][e % kTile] = b_term < k && column < n ? b[b_term * n + column] : 0;
    }
    __syncthreads();

    for (int i = 0; i < kDepth; ++i) {
      for (int r = 0; r < kPerThread; ++r) {
        for (int s = 0; s < kPerThread; ++s) {
          sums[r][s] += tile_a[own_row + r][i] * tile_b[i][own_column + s];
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
