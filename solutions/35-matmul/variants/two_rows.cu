// Each thread takes two rows, which makes three loads for two multiply-adds in place of four.
// expect: too_slow
#include "lesson.h"

constexpr int kBlockColumns = 32;
constexpr int kBlockRows = 8;

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, int m, int n, int k) {
  const int row = 2 * (blockIdx.y * kBlockRows + threadIdx.y);
  const int next_row = min(row + 1, m - 1);
  const int column = blockIdx.x * kBlockColumns + threadIdx.x;
  if (row >= m || column >= n) return;

  float sum = 0;
  float next_sum = 0;
  for (int i = 0; i < k; ++i) {
    const float factor = b[i * n + column];
    sum += a[row * k + i] * factor;
    next_sum += a[next_row * k + i] * factor;
  }
  c[row * n + column] = sum;
  if (row + 1 < m) c[next_row * n + column] = next_sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 threads(kBlockColumns, kBlockRows);
  const dim3 blocks((args.n + kBlockColumns - 1) / kBlockColumns,
                    (args.m + 2 * kBlockRows - 1) / (2 * kBlockRows));
  multiply<<<blocks, threads, 0, stream>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
