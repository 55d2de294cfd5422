#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kTaps = 128;  ///< The filter's length.

/// An FIR filter. For every `i` below `n`,
/// `filtered[i] = taps[0] * samples[i] + ... + taps[kTaps - 1] * samples[i + kTaps - 1]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< `n + kTaps` samples, from -1 to 1. The last is spare.
  float* filtered;       ///< `n` results, as accurate as single precision makes them.
  std::size_t n;         ///< From 0 to 2^26.
  float taps[kTaps];     ///< They have no symmetry.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
