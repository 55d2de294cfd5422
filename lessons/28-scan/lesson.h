#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// The length of `Args::scratch`.
constexpr std::size_t scratch_words(std::size_t n) { return (n / 16) + 1024; }

/// The running totals of an array: `sums[i] = values[0] + ... + values[i]`. The additions wrap
/// round at 2^32, as unsigned additions do.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const unsigned* values;  ///< `n` values, which use the whole range of an `unsigned`.
  unsigned* sums;          ///< `n` results.
  unsigned* scratch;       ///< `scratch_words(n)` words for any use, with arbitrary values.
  std::size_t n;           ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
