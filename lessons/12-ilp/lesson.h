#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kThreads = 128;  ///< The rule: one launch, of one such block for each multiprocessor.
constexpr int kSteps = 512;    ///< Time steps.

/// Rings `n` crystal resonators, whose springs stiffen as they stretch. Each takes `kSteps` steps
/// of
///
///     v -= x * (stiffness + x * x);  x += v;
///
/// from its own `x` and `v`, and `ends[i]` is the last `x` of resonator `i`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float2* starts;  ///< `n` states, with `x` in `.x` and `v` in `.y`.
  float* ends;           ///< `n` results, as accurate as single precision makes them.
  float stiffness;       ///< Small enough for the steps to be stable.
  std::size_t n;         ///< Any number. It may be 0.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
