#pragma once

#include <cuda_runtime.h>

constexpr int kMostViews = 2048;
constexpr int kMostChannels = 1024;
constexpr int kMostSide = 512;

/// How the scanner stood for one view. It is the same for every slice.
struct Pose {
  float angle;   ///< In radians, from -7 to 7.
  float centre;  ///< Where the axis of rotation falls on the detector, from 0 to `channels`.
  float weight;  ///< From 0 to 1.
};

/// Reconstructs slices of a parallel-beam CT scan by filtered back-projection. For each slice:
///
///     attenuation[v][c] = -log(transmitted[v][c])
///     filtered[v][c] = sum over j of attenuation[v][j] * taps[c - j + channels - 1]
///     image[row][column] = sum over v of weight * filtered[v](u)
///     u = x * cos(angle) + y * sin(angle) + centre
///
/// v is a view, and c and j are channels. x is `(column - (side - 1) / 2.0) * pitch`, and y follows
/// from the row in the same way. `filtered[v](u)` interpolates linearly between channels `floor(u)`
/// and `floor(u) + 1`. A channel that does not exist counts as 0.
///
/// The taps need not be symmetric.
///
/// Single precision is enough. Sums may be in any order, and `__logf` is accurate enough. Sines
/// and cosines must be as accurate as those of `sincosf`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. None holds more than
/// 2^24 values.
struct Args {
  const float* transmitted;  ///< `[slices][views][channels]` shares of the beam, from 0.01 to 1.
  const float* taps;         ///< `2 * channels - 1` values, from -1 to 1.
  const Pose* poses;         ///< `[views]`
  float4* geometry;          ///< Scratch memory, for `views` values.
  float* attenuation;        ///< Scratch memory, as large as `transmitted`.
  float* filtered;           ///< Scratch memory, as large as `transmitted`.
  float* images;             ///< `[slices][side][side]` results.
  int slices;                ///< From 0 to 256.
  int views;                 ///< A multiple of 8, from 8 to kMostViews.
  int channels;              ///< A multiple of 4, from 4 to kMostChannels.
  int side;                  ///< From 1 to kMostSide.
  float pitch;               ///< The width of a pixel in channels, from 0.25 to 2.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
