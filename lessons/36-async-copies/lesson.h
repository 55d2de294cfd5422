#pragma once

#include <cuda_runtime.h>

constexpr int kThreads = 128;  ///< The rule: one launch, with one block of this size for each SM.

constexpr int kFilters = 32;                 ///< How many filters a candidate has.
constexpr int kBins = 128;                   ///< How many results it has.
constexpr int kBinLength = 28;               ///< How many samples make one result.
constexpr int kWindow = kBins * kBinLength;  ///< How many samples it has in all.
constexpr int kFrame = 32;  ///< A window starts at a multiple of this many samples.

/// A search for pulses in a recording. Each candidate has a window of the recording, and filters of
/// its own. A filter is a running sum in which older samples count less, by its decay. For each
/// candidate, each bin of its window, and each `k < kFilters`:
///
///     window = samples + kFrame * frames[candidate]
///     decay  = decays[kFilters * candidate + k]
///     level  = 0
///     for each i < kBinLength, in order: level = decay * level + window[kBinLength * bin + i]
///
/// `energies[kBins * candidate + bin]` is the sum of the squares of the bin's kFilters last levels.
///
/// Samples are from -1 to 1, and decays from 0.5 to 1. Single precision is enough.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< `length` samples.
  const int* frames;     ///< `n` values, in no order. All kWindow samples of each window exist.
  const float* decays;   ///< `n` rows of kFilters.
  float* energies;       ///< `n` rows of kBins. It holds arbitrary values at first.
  int length;            ///< From kWindow to 2^20.
  int n;                 ///< The number of candidates, from 0 to 2^18.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
