#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kBurstLength = 64;  ///< Samples in a burst.
constexpr int kResonators = 24;   ///< Resonators in the bank.

/// A tone detector. Each burst of samples drives a bank of resonators, and the loudest is reported.
/// A `char2` or a `float2` holds a complex number, with the real part in `x`.
///
/// A resonator starts with `state = 0`, and takes in the burst's samples in order by
/// `state = sample + pole * state`. `loudest[b]` is the largest `|state|^2` in which any resonator
/// ends for burst `b`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const char2* samples;       ///< Sample `k` of burst `b` is `samples[k * n + b]`.
  float* loudest;             ///< `n` results, as accurate as single precision makes them.
  std::size_t n;              ///< From 0 to 2 million bursts.
  float2 poles[kResonators];  ///< In no order, and just inside the unit circle.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
