#pragma once

#include <cuda_runtime.h>

#include <array>

/// A 27-point stencil: each cell of a 3D grid becomes a weighted sum of itself and its neighbours.
///
/// The input has a layer of ghost cells on every side, so every cell has all its neighbours. Each
/// of its rows then ends in two unused floats, so that every row starts at a multiple of 16 bytes.
/// The output has neither. With `i`, `j` and `k` each from 0 to 2:
///
///     out[(z * ny + y) * nx + x] = the sum of
///         weights[(i != 1) + (j != 1) + (k != 1)] *
///         in[((z + k) * (ny + 2) + y + j) * (nx + 4) + x + i]
///
/// A grid has at most 2^26 cells. The timed one has `nx` = 128 and `nz` = 32, and `ny` depends on
/// the card. The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const float* in;  ///< `nz + 2` planes of `ny + 2` rows of `nx + 4` floats, from -1 to 1.
  float* out;       ///< `nz` planes of `ny` rows of `nx` results, summed in single precision.
  /// For the cell itself, and for neighbours that share a face, an edge or a corner. From -1 to 1.
  std::array<float, 4> weights;
  int nx;  ///< A multiple of 4, from 4 to 16384.
  int ny;  ///< From 1 to 16384.
  int nz;  ///< From 1 to 16384.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
