#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kSpecies = 4;  ///< Dissolved species in each cell.
constexpr int kSteps = 256;  ///< Time steps.

/// The chemistry of a reservoir's cells. Element `i` is species `i % kSpecies` of cell `i /
/// kSpecies`. Its concentration `c` takes `kSteps` steps of that species' own law, at its own rate
/// `r`:
///
///     species 0, pairing         c -= r * c * c
///     species 1, in threes       c -= r * c * c * c
///     species 2, self-catalysed  c += r * c * (1 - c)
///     species 3, dissolving      c += r * (1 - c * c)
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* before;  ///< `kSpecies * cells` concentrations, from 0.05 to 1.
  const float* rates;   ///< As many rates, from 0.001 to 0.2.
  float* after;         ///< As many results, as accurate as single precision makes them.
  std::size_t cells;    ///< From 0 to 4 million.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
