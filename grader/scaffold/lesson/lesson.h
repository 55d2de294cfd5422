#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// An amplifier: `louder[i] = gain * samples[i]` for every `i` below `n`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< `n` samples.
  float* louder;         ///< `n` results, each right to single precision.
  float gain;            ///< The same for every sample.
  std::size_t n;         ///< Any length. It may be 0.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
