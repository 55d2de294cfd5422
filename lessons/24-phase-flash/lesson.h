#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int kComponents = 9;  ///< Nitrogen, carbon dioxide, and seven alkanes.

/// The Peng-Robinson equation's constants at the reservoir's temperature. Each is for one bar.
struct Fluid {
  double attraction[kComponents][kComponents];  ///< Times the pressure, `A[i][j]`. Symmetric.
  double covolume[kComponents];                 ///< Times the pressure, `B[i]`.
  double volatility[kComponents];  ///< Over the pressure, Wilson's guess at `y[i] / x[i]`.
};

/// How one mole of a cell's fluid divides, in moles of each component.
struct Split {
  double liquid[kComponents];
  double vapour[kComponents];
};

/// A reservoir simulator's flash. Each cell holds oil, well away from its critical point, and may
/// have dropped below its bubble point. If the oil is stable, all of the feed is liquid. If not, it
/// divides so that each component has the same fugacity in both phases.
///
/// A phase with mole fractions `x` has `A = sum of x[i] * x[j] * A[i][j]` and `B = sum of x[i] *
/// B[i]`. Its compressibility `Z` is the smallest root above `B` for a liquid, and the largest for
/// a vapour, of
///
///     Z^3 - (1 - B) Z^2 + (A - 3 B^2 - 2 B) Z - (A B - B^2 - B^3) = 0.
///
/// The starter has the fugacities that follow from it.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const double* feeds;  ///< Component `i` of cell `c` is `feeds[i * n + c]`. A cell's add up to 1.
  const double* pressures;  ///< `n` pressures, from 60 to 200 bar.
  Split* splits;            ///< `n` results, each amount right to 1e-8.
  std::size_t n;            ///< From 0 to 32,768 cells.
  Fluid fluid;              ///< The same for every cell.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
