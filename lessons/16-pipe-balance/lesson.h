#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kChips = 16;  ///< Samples in a symbol.
constexpr int kCodes = 96;  ///< Codes that a symbol is compared with.

/// A symbol's samples, or a code's weights.
struct alignas(16) Chips {
  std::int8_t values[kChips];
};

/// A spread-spectrum receiver's search. A symbol's correlation with a code is the sum of their
/// products, chip by chip, and `best[i]` is the largest that symbol `i` has with any code.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const Chips* symbols;  ///< `n` symbols.
  const Chips* codes;    ///< `kCodes` codes, with weights of any size and sign.
  int* best;             ///< `n` results, each exact.
  std::size_t n;         ///< From 0 to 8 million.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
