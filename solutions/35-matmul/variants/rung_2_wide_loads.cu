// 8 by 8 sums for each thread, and 16 bytes in every load.
// expect: passed
#include "lesson.h"

constexpr int kSide = 16;  // A block has kSide by kSide threads.
constexpr int kTile = 128;
constexpr int kDepth = 8;

__device__ float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }

// Four values from each half of a line, so that neighbouring lanes read neighbouring words.
__device__ void load8(float (&to)[8], const float* line, int thread) {
  const float4 low = load4(&line[4 * thread]);
  const float4 high = load4(&line[4 * thread + kTile / 2]);
  to[0] = low.x, to[1] = low.y, to[2] = low.z, to[3] = low.w;
  to[4] = high.x, to[5] = high.y, to[6] = high.z, to[7] = high.w;
}

__global__ void __launch_bounds__(kSide* kSide, 2)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m,
             int n, int k) {
  // A is transposed, so that one load gives four rows. The padding avoids bank conflicts.
  __shared__ __align__(16) float tile_a[kDepth][kTile + 4];
  __shared__ __align__(16) float tile_b[kDepth][kTile];
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;

  // In each step, a thread copies one float4 of A and one of B.
  const int thread = threadIdx.y * kSide + threadIdx.x;
  const int a_row = thread / (kDepth / 4);
  const int a_term = thread % (kDepth / 4) * 4;
  const int b_term = thread / (kTile / 4);
  const int b_column = thread % (kTile / 4) * 4;

  float sums[8][8] = {};
  for (int first = 0; first < k; first += kDepth) {
    const bool in_a = tile_row + a_row < m && first + a_term < k;
    const bool in_b = first + b_term < k && tile_column + b_column < n;
    const float4 of_a = in_a ? load4(&a[(tile_row + a_row) * k + first + a_term]) : float4{};
    const float4 of_b = in_b ? load4(&b[(first + b_term) * n + tile_column + b_column]) : float4{};
    tile_a[a_term][a_row] = of_a.x;
    tile_a[a_term + 1][a_row] = of_a.y;
    tile_a[a_term + 2][a_row] = of_a.z;
    tile_a[a_term + 3][a_row] = of_a.w;
    *reinterpret_cast<float4*>(&tile_b[b_term][b_column]) = of_b;
    __syncthreads();

#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      float rows[8], columns[8];
      load8(rows, tile_a[i], threadIdx.y);
      load8(columns, tile_b[i], threadIdx.x);
      for (int r = 0; r < 8; ++r) {
        for (int s = 0; s < 8; ++s) sums[r][s] += rows[r] * columns[s];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int r = 0; r < 8; ++r) {
    for (int s = 0; s < 8; s += 4) {
      const int row = tile_row + r / 4 * (kTile / 2) + 4 * threadIdx.y + r % 4;
      const int column = tile_column + s / 4 * (kTile / 2) + 4 * threadIdx.x;
      if (row < m && column < n) {
        *reinterpret_cast<float4*>(&c[row * n + column]) = {sums[r][s], sums[r][s + 1],
                                                            sums[r][s + 2], sums[r][s + 3]};
      }
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);
  multiply<<<blocks, dim3(kSide, kSide), 0, stream>>>(args.a, args.b, args.c, args.m, args.n,
                                                      args.k);
}
