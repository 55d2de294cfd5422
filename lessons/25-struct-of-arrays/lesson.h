#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kMostPicks = 64;  ///< The limit on `count`.

/// One point of a laser scan.
struct Point {
  float x, y, z;  ///< From -1000 to 1000.
  float intensity;
  double time;
  float normal_x, normal_y, normal_z, curvature;
  float red, green, blue, infrared;
  int scan_line, label;
};
static_assert(sizeof(Point) == 64);

/// Farthest point sampling, which picks points that are spread over a whole scan. `picks[0]` is 0.
/// Each later pick is the point that is farthest from its nearest earlier pick. Where several are
/// equally far, up to rounding in single precision, any of them will do. Once every point has been
/// picked, all are equally far.
///
/// `nearest[i]` is the square of the distance from point `i` to the nearest of all the picks, right
/// to single precision.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. The outputs and
/// `scratch` hold arbitrary values at first.
struct Args {
  const Point* points;  ///< `n` points.
  unsigned* picks;      ///< `count` indices into `points`.
  float* nearest;       ///< `n` results.
  void* scratch;        ///< `16 * n + 4096` bytes, for any use.
  unsigned n;           ///< From 1 to 2^23.
  int count;            ///< From 1 to `kMostPicks`. The timed problem has 32.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
