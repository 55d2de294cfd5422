#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// A radar's corner turn, which is a matrix transpose. Echoes arrive pulse by pulse, and the
/// Doppler FFT needs them range bin by range bin: `by_bin[bin * pulses + pulse] = by_pulse[pulse *
/// bins + bin]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* by_pulse;  ///< `pulses` rows of `bins` echoes.
  float* by_bin;          ///< `bins` rows of `pulses` echoes.
  unsigned pulses;        ///< From 0 to 32768.
  unsigned bins;          ///< From 0 to 32768, with at most 2^26 echoes in all.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
