#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// The exact sum of a recording's samples, from which a receiver finds its DC offset:
/// `*total = samples[0] + ... + samples[n - 1]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const int* samples;  ///< `n` samples, which use the whole range of an `int`.
  long long* total;    ///< One result, which starts with any value. It must be 0 when `n` is.
  std::size_t n;       ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
