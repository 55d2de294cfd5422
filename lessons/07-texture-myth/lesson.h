#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kLags = 16;  ///< How far ahead each sample is compared.

/// An onset detector, which measures how much a signal is about to change. For every `i` below `n`,
/// `change[i] = |samples[i + 1] - samples[i]| + ... + |samples[i + kLags] - samples[i]|`.
///
/// The buffers are in device memory, are 512-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< `n + kLags` samples.
  float* change;         ///< `n` results, each right to single precision.
  std::size_t n;         ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
