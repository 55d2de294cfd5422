#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

/// A layer of a neural network, which multiplies its inputs by the transpose of its weights:
/// `c[row * n + column]` is the sum over `i < k` of `a[row * k + i] * b[column * k + i]`.
///
/// The values are from -1 to 1. The terms may be added in any order, but the products and the sums
/// must have the precision of a `float`. A tensor core's sums in `float` are accurate enough.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const __half* a;  ///< The inputs: `m` rows of `k`.
  const __half* b;  ///< The weights: `n` rows of `k`.
  float* c;         ///< `m` rows of `n`. It holds arbitrary values at first.
  int m;            ///< A multiple of 16, from 0 to 8192.
  int n;            ///< A multiple of 16, from 0 to 8192.
  int k;            ///< A multiple of 16, from 16 to 16384.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
