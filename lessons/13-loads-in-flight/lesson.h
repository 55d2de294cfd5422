#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kThreads = 256;  ///< The rule: one launch, of one such block for each multiprocessor.

/// Calibrates a seismic recording: `calibrated[i] = gain * raw[i] + offset` for every `i` below
/// `n`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* raw;   ///< `n` samples.
  float* calibrated;  ///< `n` results, each right to single precision.
  float gain;         ///< The geophone's sensitivity.
  float offset;       ///< Its reading at rest, negated.
  std::size_t n;      ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
