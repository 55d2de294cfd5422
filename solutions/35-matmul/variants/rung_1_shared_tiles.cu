// The textbook kernel: tiles in shared memory, and still one result for each thread.
// expect: too_slow
#include "lesson.h"

constexpr int kTile = 16;

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int m, int n, int k) {
  __shared__ float tile_a[kTile][kTile];
  __shared__ float tile_b[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;

  float sum = 0;
  for (int first = 0; first < k; first += kTile) {
    tile_a[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
    tile_b[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += tile_a[y][i] * tile_b[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);
  multiply<<<blocks, dim3(kTile, kTile), 0, stream>>>(args.a, args.b, args.c, args.m, args.n,
                                                      args.k);
}
