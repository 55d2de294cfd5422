#pragma once

#include <cuda_runtime.h>

/// A matrix product in single precision:
/// `c[row * n + column]` is the sum over `i < k` of `a[row * k + i] * b[i * n + column]`.
///
/// The values are from -1 to 1. The terms may be added in any order, but the factors and the sums
/// must keep the precision of a `float`: TF32 and half precision are not accurate enough.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. Since `n` and `k` are
/// multiples of 4, every row starts at a multiple of 16 bytes.
struct Args {
  const float* a;  ///< `m` rows of `k`.
  const float* b;  ///< `k` rows of `n`.
  float* c;        ///< `m` rows of `n`. It holds arbitrary values at first.
  int m;           ///< From 0 to 8192.
  int n;           ///< A multiple of 4, from 0 to 8192.
  int k;           ///< A multiple of 4, from 0 to 8192. If it is 0, `c` must be all zeros.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
