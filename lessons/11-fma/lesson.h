#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kTaps = 256;             ///< The length of each filter.
constexpr int kPointsPerFilter = 512;  ///< At how many frequencies each filter is probed.

/// The frequency responses of a bank of complex filters. A `float2` holds a complex number, with
/// the real part in `x`.
///
/// Point `i` belongs to filter `i / kPointsPerFilter`; the last filter may have fewer points. With
/// `h` that filter's taps and `w = exp(-2 pi j frequencies[i])`,
/// `response[i] = h[0] + h[1] w + h[2] w^2 + ... + h[kTaps - 1] w^(kTaps - 1)`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float2* taps;        ///< `kTaps` for each filter, one filter after another.
  const float* frequencies;  ///< `n` of them in cycles a sample, from -0.5 to 0.5, in no order.
  float2* response;          ///< `n` results, as accurate as single precision makes them.
  std::size_t n;             ///< Any number of points. It may be 0.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
