#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// A radio's power detector: for every `i` below `n`,
/// `power[i] = gain * (in_phase[i] * in_phase[i] + quadrature[i] * quadrature[i])`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* in_phase;    ///< The real parts of `n` samples.
  const float* quadrature;  ///< Their imaginary parts.
  float* power;             ///< `n` results, each right to single precision.
  float gain;               ///< The receiver's calibration.
  std::size_t n;            ///< From 0 to 45 million.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
