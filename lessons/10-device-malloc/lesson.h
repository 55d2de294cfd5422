#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kMaxLayers = 16;  ///< The most layers that a column has.

/// One implicit time step of pressure along the columns of a reservoir. With `t[l]` the coupling of
/// layer `l` to the one below, and 0 past either end, a column's new pressures `p` solve
///
///     p[l] + t[l - 1] * (p[l] - p[l - 1]) + t[l] * (p[l] - p[l + 1]) = old[l].
///
/// `peak[c]` is the highest of column `c`'s new pressures, which says whether the rock will crack.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* pressures;  ///< `old[l]` is `pressures[l * n + c]`, for `layers`. From 100 to 400.
  const float* couplings;  ///< `t[l]` is `couplings[l * n + c]`, for `layers - 1`. From 0 to 2.
  float* peak;             ///< `n` results, as accurate as single precision makes them.
  int layers;              ///< From 1 to `kMaxLayers`. The timed problem has them all.
  std::size_t n;           ///< From 0 to 200,000 columns.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
