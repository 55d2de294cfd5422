#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kCodes = 256;  ///< Entries in the table.

/// A telephone conference bridge. Four callers' samples arrive as companded 8-bit codes, which a
/// table turns back into levels. For every `i` below `n`, with `c = codes[i]`,
/// `mixed[i] = levels[c.x] + levels[c.y] + levels[c.z] + levels[c.w]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const uchar4* codes;  ///< `n` samples of each of the four callers.
  const float* levels;  ///< `kCodes` levels. They follow no formula, and change from call to call.
  float* mixed;         ///< `n` results, as accurate as single precision makes them.
  std::size_t n;        ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
