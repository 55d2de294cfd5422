#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kLevels = 256;

/// The histogram of a batch of 8-bit images: `counts[level]` is the number of pixels that equal
/// `level`.
///
/// The pixels may be spread over the levels in any way, and may all be equal. The buffers are in
/// device memory, are 256-byte aligned and do not overlap.
struct Args {
  const unsigned char* pixels;  ///< `n` pixels.
  unsigned* counts;             ///< `kLevels` results. They hold arbitrary values at first.
  std::size_t n;                ///< From 0 to 2^28.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
