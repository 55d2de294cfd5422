#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// A candidate and its misfit. The GPU is little-endian, so `misfit` is the upper half of the 8
/// bytes.
struct alignas(8) Match {
  unsigned index;
  unsigned misfit;
};

/// History matching: of `n` candidate models of a reservoir, finds the one that fits the wells'
/// records best. `*best` is the smallest misfit and its index, the first if several are equal.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const unsigned* misfits;  ///< `n` misfits, each below `UINT_MAX`.
  Match* best;              ///< Starts with any value. Both members are `UINT_MAX` if `n` is 0.
  std::size_t n;            ///< From 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
