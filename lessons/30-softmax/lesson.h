#pragma once

#include <cuda_runtime.h>

constexpr int kMostColumns = 1 << 18;

/// Turns each row of a language model's scores, the logits, into probabilities that add up to 1:
/// `probabilities[r][c] = exp(logits[r][c]) / (exp(logits[r][0]) + exp(logits[r][1]) + ...)`.
///
/// A logit is from -1000 to 1000, or is `-INFINITY` for a word that must not be chosen, whose
/// probability is 0. Every row has at least one finite logit.
///
/// Compute in single precision. Sums may be in any order, and `__expf` and `__fdividef` are
/// accurate enough. A probability under 1e-30 may be given as 0.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. They hold one row
/// after another, and at most 2^27 elements each.
struct Args {
  const float* logits;   ///< `rows * columns` scores.
  float* probabilities;  ///< `rows * columns` results.
  int rows;              ///< From 0 to 2^17.
  int columns;           ///< A multiple of 4, from 4 to kMostColumns.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
