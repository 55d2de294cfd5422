#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kThreads = 128;  ///< The rule: one launch, of one such block for each multiprocessor.
constexpr int kSteps = 512;    ///< Time steps.

/// Simulates `n` crystal resonators, whose springs stiffen as they stretch. Each takes `kSteps`
/// steps of
///
///     v -= x * (stiffness + x * x);  x += v;
///
/// from its own `x` and `v`, and `ends[i]` is the last `x` of resonator `i`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float2* starts;  ///< `n` states, with `x` in `.x` and `v` in `.y`, from -0.01 to 0.01.
  float* ends;           ///< `n` results, as accurate as single precision makes them.
  float stiffness;       ///< From 0.01 to 0.02.
  std::size_t n;         ///< From 0 to 3 million.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
