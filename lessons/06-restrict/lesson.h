#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kTerms = 16;  ///< Coefficients in the polynomial.

/// A transmitter's predistorter, which applies a polynomial to each sample to undo the amplifier's
/// own curve. For every `i` below `n`, with `x = samples[i]`, `bent[i] = (...(coefficients[0] * x +
/// coefficients[1]) * x + ...) * x + coefficients[kTerms - 1]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;       ///< `n` samples, from -1 to 1.
  const float* coefficients;  ///< `kTerms` of them, highest power first.
  float* bent;                ///< `n` results, as accurate as single precision makes them.
  std::size_t n;              ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
