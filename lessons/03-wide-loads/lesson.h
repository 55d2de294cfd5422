#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kEchoes = 32;  ///< Echoes that are averaged.

/// A radar's integrator, which averages 8-bit echoes to separate a target from the noise. For every
/// range bin `i` below `n`, in integers, `mean[i] = (sum of its echoes + kEchoes / 2) / kEchoes`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const std::uint8_t* echoes;  ///< Echo `k` of bin `i` is `echoes[i * kEchoes + k]`.
  std::uint8_t* mean;          ///< `n` results, each exact.
  std::size_t n;               ///< From 0 to 2^24 bins.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
