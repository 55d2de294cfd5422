#pragma once

#include <cuda_runtime.h>

constexpr int kMostColumns = 8192;

/// The steps that follow a matrix product in a neural network. In each row, for each column c:
///
///     x = input[c] + bias[c]
///     h = gelu(x) + residual[c]
///     output[c] = (h - mean) / sqrt(variance + epsilon) * gamma[c] + beta[c]
///
/// `gelu(x)` is `0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))`. `mean` is the mean of
/// the row's h, and `variance` is the mean of their `(h - mean)^2`.
///
/// Inputs and biases are from -50 to 50, and residuals from -2000 to 2000. A row's mean may be
/// thousands of times its standard deviation.
///
/// Compute in single precision. Sums may be in any order. `gelu(x)` may be off by `|x| / 2048`,
/// which allows the hardware's fast tanh, exponential and division.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. A matrix holds one
/// row after another, and at most 2^26 elements.
struct Args {
  const float* input;     ///< `rows * columns` values.
  const float* bias;      ///< `columns` values.
  const float* residual;  ///< `rows * columns` values.
  const float* gamma;     ///< `columns` values.
  const float* beta;      ///< `columns` values.
  float* output;          ///< `rows * columns` results.
  int rows;               ///< From 0 to 2^17.
  int columns;            ///< A multiple of 4, from 4 to kMostColumns.
  float epsilon;          ///< From 1e-6 to 1e-4.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
