// Tensor cores with no reuse: each warp loads two fragments from global memory for each product.
// expect: too_slow
#include <mma.h>

#include "lesson.h"

namespace wmma = nvcuda::wmma;

constexpr int kWarps = 4;

__global__ void multiply(Args args) {
  const auto [a, b, c, m, n, k] = args;
  const int row = 16 * blockIdx.y;
  const int column = 16 * (blockIdx.x * kWarps + threadIdx.x / 32);
  if (column >= n) return;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> of_a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> of_b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(of_a, &a[row * k + i], k);
    wmma::load_matrix_sync(of_b, &b[column * k + i], k);
    wmma::mma_sync(sums, of_a, of_b, sums);
  }
  wmma::store_matrix_sync(&c[row * n + column], sums, n, wmma::mem_row_major);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  const dim3 blocks((args.n / 16 + kWarps - 1) / kWarps, args.m / 16);
  multiply<<<blocks, 32 * kWarps, 0, stream>>>(args);
}
