#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kLongestFrame = 12288;  ///< The most symbols that a frame has.

/// A modem's de-interleaver, which puts each frame's symbols back in the order in which they were
/// coded: `sorted[f * length + k] = received[f * length + order[k]]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* received;  ///< `frames` frames of `length` symbols.
  const int* order;       ///< A permutation of 0 to `length - 1`.
  float* sorted;          ///< As many symbols as were received.
  int length;       ///< A multiple of 4, from 4 to `kLongestFrame`. The timed problem has 512.
  unsigned frames;  ///< 0 or more, with at most 2^26 symbols in all.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
