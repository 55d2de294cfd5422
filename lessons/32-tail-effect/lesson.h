#pragma once

#include <cuda_runtime.h>

constexpr int kPlanes = 512;  ///< The candidate planes of one frame.

/// Scores planes against the frames of a depth camera, to find the floor in each. A plane's cost is
/// the sum, over its own frame's points, of
///
///     fabsf(plane.x * point.x + plane.y * point.y + plane.z * point.z + plane.w)
///
/// in single precision and in any order. With no points it is 0. A point's `w` is not used.
///
/// There are at most 2^25 points in all. The timed problem has two more frames than the card has
/// SMs. The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float4* points;  ///< `n` for each frame, with components from -1 to 1.
  const float4* planes;  ///< `kPlanes` for each frame, with components from -1 to 1.
  float* costs;          ///< `kPlanes` results for each frame. They hold arbitrary values at first.
  int frames;            ///< From 0 to 1024.
  int n;                 ///< From 0 to 2^17.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
