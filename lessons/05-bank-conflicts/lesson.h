#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kChannels = 32;  ///< Microphones in the array.

/// Sorts a microphone array's recording, which arrives a frame at a time, into one track for each
/// channel: `tracks[channel * n + frame] = frames[frame * kChannels + channel]`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* frames;  ///< `n` frames of `kChannels` samples.
  float* tracks;        ///< `kChannels` tracks of `n` samples.
  std::size_t n;        ///< From 0 to 2^21 frames.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
