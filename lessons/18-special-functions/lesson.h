#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kHarmonics = 64;  ///< Partials in a voice.

/// An additive synthesiser. For voice `i`, with its own phase and brightness, `sound[i]` is the sum
/// of `amplitudes[h - 1] * pow(brightness, h) * sin(h * phase)` for `h` from 1 to `kHarmonics`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* phases;        ///< `n` phases, from 0.3 to 2.8 radians.
  const float* brightnesses;  ///< `n` brightnesses, from 0.9 to 1.
  float* sound;               ///< `n` results. Harmonic `h` may err by `h` in 500,000 of its size.
  std::size_t n;              ///< From 0 to 16 million.
  float amplitudes[kHarmonics];  ///< From -1 to 1.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
