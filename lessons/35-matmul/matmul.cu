#include "lesson.h"

constexpr int kBlockColumns = 32;
constexpr int kBlockRows = 8;

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int m, int n, int k) {
  const int row = blockIdx.y * kBlockRows + threadIdx.y;
  const int column = blockIdx.x * kBlockColumns + threadIdx.x;
  if (row >= m || column >= n) return;

  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 threads(kBlockColumns, kBlockRows);
  const dim3 blocks((args.n + kBlockColumns - 1) / kBlockColumns,
                    (args.m + kBlockRows - 1) / kBlockRows);
  multiply<<<blocks, threads, 0, stream>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
