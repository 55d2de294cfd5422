#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kTraceLength = 128;  ///< Samples in a trace.
constexpr int kStages = 24;        ///< One-pole filters in the cascade.

/// A pulse shaper, which smooths each trace through a cascade of filters and measures its height.
///
/// Every stage starts at 0. A sample passes through them in order: each stage sets
/// `state = 0.7 * state + 0.3 * input`, and that state is the next one's input. `heights[t]` is the
/// highest state that the last stage reaches on trace `t`.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* samples;  ///< Sample `k` of trace `t` is `samples[k * n + t]`, from 0 to 1.
  float* heights;        ///< `n` results, as accurate as single precision makes them.
  std::size_t n;         ///< From 0 to 2^20 traces.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
