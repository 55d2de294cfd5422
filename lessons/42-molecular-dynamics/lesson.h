#pragma once

#include <cuda_runtime.h>

constexpr int kReplicas = 32;  ///< Copies of the crystal, each with its own displacements.
constexpr int kAxes = 3;
constexpr int kMostNeighbours = 56;
constexpr float kCutoff = 2.3F;
constexpr float kUnitsPerEnergy = 0x1p28F;  ///< The scale of `Args::total_energy`.

/// Where a component of an atom's vector is, in `displacements` and in `forces`.
__host__ __device__ constexpr int component_index(int atom, int axis, int replica) {
  return (((atom * kAxes) + axis) * kReplicas) + replica;
}

/// The forces and the energy of `kReplicas` replicas of a crystal. They share the sites and the
/// neighbour lists. An atom's position is its site plus its displacement. It feels the atoms of its
/// own replica that are in its list and are closer than `kCutoff`.
///
/// Let `d` be the atom's position minus such a neighbour's, `r` the length of `d`, and
/// `s = sigma / r`. That neighbour adds
///
///     24 * epsilon * (2 * s^12 - s^6) * d / r^2   to the atom's force, and
///      2 * epsilon * (s^12 - s^6)                 to the atom's energy.
///
/// A list is in any order. `r` is at least 0.7. Each power of `s` may err by 1 part in 50,000,
/// beyond the effect of rounding the positions to single precision. A neighbour within 0.0001 of
/// the cutoff may count or not.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. Those that are not
/// inputs start with arbitrary values.
struct Args {
  const float* sites;           ///< At `axis * atom_count + atom`. From 0 to 100.
  const float* displacements;   ///< At `component_index(...)`. From -0.1 to 0.1.
  const int* neighbours;        ///< An atom's list starts at `atom * kMostNeighbours`.
  const int* neighbour_counts;  ///< The length of each list, from 0 to `kMostNeighbours`.
  float* forces;                ///< Results, at `component_index(...)`.
  float* energies;              ///< Results, at `atom * kReplicas + replica`.
  long long* total_energy;      ///< The exact sum of all `llrintf(energies[i] * kUnitsPerEnergy)`.
  float* scratch;               ///< As many floats as `forces` has, for any use.
  int atom_count;               ///< In one replica: from 0 to 2^17.
  float sigma;                  ///< From 0.9 to 1.1.
  float epsilon;                ///< From 0.5 to 2.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
