#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime.h>

/// Lesson 37's layer in bfloat16, which has a float's range and 8 bits of precision:
/// `c[row * n + column]` is the sum over `i < k` of `a[row * k + i] * b[column * k + i]`.
///
/// The values are from -1 to 1. The terms may be added in any order, but the products and the sums
/// must have the precision of a `float`. A tensor core's sums in `float` are accurate enough. Only
/// the finished sum is rounded to bfloat16.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. Since `n` and `k` are
/// multiples of 8, every row starts at a multiple of 16 bytes.
struct Args {
  const __nv_bfloat16* a;  ///< The inputs: `m` rows of `k`.
  const __nv_bfloat16* b;  ///< The weights: `n` rows of `k`.
  __nv_bfloat16* c;        ///< `m` rows of `n`. It holds arbitrary values at first.
  int m;                   ///< From 0 to 8192.
  int n;                   ///< A multiple of 8, from 0 to 8192.
  int k;                   ///< A multiple of 8, from 8 to 8192.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
