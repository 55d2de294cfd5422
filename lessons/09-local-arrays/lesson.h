#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kMaxLayers = 24;  ///< The most layers that a column has.
constexpr int kSweeps = 32;     ///< Time steps.

/// Water sinks through oil in the columns of a reservoir. `s[l]` is the share of layer `l` that is
/// water, and layer 0 is on top. Each of `kSweeps` sweeps takes `l` from 0 to `layers - 2`, in
/// order:
///
///     flow = rate * s[l] * (1 - s[l + 1]);  s[l] -= flow;  s[l + 1] += flow;
///
/// `depth[c]` is then the sum of `(l + 1) * s[l]` over the layers of column `c`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* water;  ///< At the start, `s[l]` of column `c` is `water[l * n + c]`, from 0 to 1.
  float* depth;        ///< `n` results, as accurate as single precision makes them.
  float rate;          ///< From 0.05 to 0.25.
  int layers;          ///< From 1 to `kMaxLayers`. The timed problem has them all.
  std::size_t n;       ///< From 0 to 3 million columns.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
