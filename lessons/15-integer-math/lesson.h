#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kTones = 32;  ///< Oscillators in the bank.

/// A test-signal generator, which adds up sawtooth waves. Sample `i` is at time `start + i`, when
/// the phase of tone `t` is `steps[t] * (start + i) % period`. `signal[i]` is the sum of the
/// phases.
///
/// The buffer is in device memory, and is 256-byte aligned.
struct Args {
  std::uint32_t* signal;        ///< `n` results, each exact.
  std::size_t n;                ///< From 0 to 2^25.
  std::uint64_t start;          ///< Below 2^37, so that no product overflows 64 bits.
  std::uint64_t period;         ///< A power of two, from 2^16 to 2^26, which is timed.
  std::uint32_t steps[kTones];  ///< Each below `period`.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
