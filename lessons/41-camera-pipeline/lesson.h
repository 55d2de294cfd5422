#pragma once

#include <cuda_runtime.h>

constexpr int kWhite = 1023;       ///< The sensor's highest level.
constexpr int kRepairRadius = 2;   ///< Stage 1 looks at a window of 5 by 5 pixels.
constexpr int kDenoiseRadius = 3;  ///< Stage 2 looks at a window of 7 by 7.
constexpr int kDenoiseSide = (2 * kDenoiseRadius) + 1;
constexpr int kLevelsPerDifference = 4;  ///< So many levels share an entry of `by_difference`.
constexpr int kDifferences = (kWhite / kLevelsPerDifference) + 1;

/// The pipeline of a monochrome camera. Pixel (x, y) of a frame is at `y * width + x`. A window is
/// centred on its pixel. Where it leaves the frame, it takes the nearest pixel of the edge.
///
/// 1. `repaired` is `raw`, except where `raw` differs from the median of its window by more than
///    `defect_limit`. There it is that median.
/// 2. `level` is the weighted mean of the window of `repaired`. If the pixel itself is `own`, the
///    weight of a pixel `other` is
///    `by_position[row][column] * by_difference[abs(other - own) / kLevelsPerDifference]`.
/// 3. With `across = (x + 0.5) / width - 0.5` and `down = (y + 0.5) / height - 0.5`,
///    `gain = 1 + shading * (across^2 + down^2)`, and
///    `picture = pow(min(level * gain / kWhite, 1), 1 / gamma)`.
///
/// The weights follow no formula, and change from call to call. The buffers are in device memory,
/// are 256-byte aligned and do not overlap. Those that are not inputs start with arbitrary values.
struct Args {
  const int* raw;                               ///< A frame of levels, from 0 to `kWhite`.
  const int* by_difference;                     ///< `kDifferences` weights, from 1 to 255.
  int* repaired;                                ///< A frame of results, each exact.
  float* picture;                               ///< A frame of results, each within 0.00002.
  float* scratch;                               ///< A frame for any use.
  int width;                                    ///< From 0 to 4096.
  int height;                                   ///< From 0 to 4096.
  int defect_limit;                             ///< From 0 to `kWhite`.
  float shading;                                ///< From 0 to 1.
  float gamma;                                  ///< From 1.8 to 2.6.
  int by_position[kDenoiseSide][kDenoiseSide];  ///< Weights, from 1 to 31.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
