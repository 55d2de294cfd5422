#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// The length of `Args::scratch`.
constexpr std::size_t scratch_words(std::size_t row_count, std::size_t entry_count) {
  return ((row_count + entry_count) / 16) + 1024;
}

/// The product of a sparse matrix, in compressed sparse row (CSR) form, and a vector: `y[row]` is
/// the sum of `values[i] * x[columns[i]]` for `row_starts[row] <= i < row_starts[row + 1]`.
///
/// A row may have any length. It may hold every entry, or none, and then its result is 0. Its
/// columns are in any order, and may repeat. Every call brings a new matrix.
///
/// `values` and `x` lie between -1 and 1. The products may be added in any order, in single
/// precision. The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const int* row_starts;  ///< `row_count + 1` offsets, which go from 0 to `entry_count`.
  const int* columns;     ///< `entry_count` indices into `x`.
  const float* values;    ///< `entry_count` values.
  const float* x;         ///< `column_count` values.
  float* y;               ///< `row_count` results. They hold arbitrary values at first.
  int* scratch;           ///< `scratch_words(...)` words for any use, with arbitrary values.
  int row_count;          ///< From 0 to 2^22.
  int column_count;       ///< From 1 to 2^22.
  int entry_count;        ///< The nonzeros: from 0 to 2^26.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
