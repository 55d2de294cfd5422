#pragma once

#include <cuda_runtime.h>

constexpr int kThreads = 128;  ///< The rule: one launch, with one block of this size for each SM.

constexpr int kTaps = 32;       ///< The length of a filter.
constexpr int kBins = 128;      ///< How many results a candidate has.
constexpr int kBinLength = 28;  ///< How many filtered values make one result.
constexpr int kOutputs = kBins * kBinLength;
constexpr int kWindow = kOutputs + kTaps;  ///< How many samples may be read for a candidate.
constexpr int kFrame = 32;                 ///< A window starts at a multiple of this many samples.

/// A search for pulses in a recording. Each candidate has a window of the recording and a filter of
/// its own. Its results say how much energy passes the filter in each part of the window:
///
///     window      = samples + kFrame * frames[candidate]
///     filter      = taps + kTaps * candidate
///     filtered[i] = the sum over t < kTaps of filter[t] * window[i + t]
///     energies[kBins * candidate + bin]
///                 = the sum over i < kBinLength of filtered[kBinLength * bin + i] squared
///
/// Samples and taps are from -1 to 1. The sums may be taken in any order, in single precision.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< `length` samples.
  const int* frames;     ///< `n` values, in no order. All kWindow samples of each window exist.
  const float* taps;     ///< `n` filters.
  float* energies;       ///< `n` rows of kBins. It holds arbitrary values at first.
  int length;            ///< From kWindow to 2^20.
  int n;                 ///< The number of candidates, from 0 to 2^18.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
