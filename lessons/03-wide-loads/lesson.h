#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kSweeps = 16;  ///< Sweeps that are averaged.

/// A radar's integrator, which averages sweeps of 8-bit echoes to bring a target out of the noise.
/// For every range bin `i` below `n`, `mean[i] = (sum of the bin's echoes + kSweeps / 2) / kSweeps`
/// in integers.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const std::uint8_t* echoes;  ///< Bin `i` of sweep `s` is `echoes[s * pitch + i]`.
  std::uint8_t* mean;          ///< Exactly `n` results.
  std::size_t n;               ///< Any number of bins. It may be 0.
  std::size_t pitch;           ///< A multiple of 256, at least `n`. The padding may be read.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
