#pragma once

#include <cuda_runtime.h>

#include <cstdint>

constexpr int kScenarios = 32;  ///< Bit `s` of a word belongs to scenario `s`.
constexpr int kSteps = 3;       ///< The message crosses one edge in each step.

/// A generator of random numbers. The state after `x` is `(multiplier * x + increment) % modulus`.
struct Generator {
  std::uint64_t multiplier;  ///< Below `modulus`.
  std::uint64_t increment;   ///< Below `modulus`.
  std::uint64_t modulus;     ///< A power of two, from 2^24 to 2^32.
};

/// A message spreads through a directed graph. The edges that lead to vertex `v` are those from
/// `edge_starts[v]` up to, but not including, `edge_starts[v + 1]`. A vertex has from 0 to 8192 of
/// them. Edge `e` comes from `senders[e]`. Senders are in any order, and may repeat.
///
/// Each edge runs the generator from the state `seeds[e]`. The edge is open in scenario `s` if its
/// state after `s + 1` draws is below `chances[s]`.
///
/// `reached[step * vertex_count + v]` has the scenarios in which `v` has the message after `step`
/// steps. After 0 steps, the vertices below `origin_count` have it in all scenarios, and the others
/// in none. After each later step, a vertex has it if it had it before, or if the sender of one of
/// its open edges had it before.
///
/// Every call brings a new graph. The buffers are in device memory, are 256-byte aligned and do not
/// overlap. Those that are not inputs start with arbitrary values. All results are exact.
struct Args {
  const int* edge_starts;      ///< `vertex_count + 1` offsets, which go from 0 to `edge_count`.
  const int* senders;          ///< `edge_count` vertices.
  const std::uint32_t* seeds;  ///< `edge_count` states, each below the modulus.
  std::uint32_t* reached;      ///< `(kSteps + 1) * vertex_count` results.
  int* totals;             ///< For each scenario, the vertices that have the message at the end.
  std::uint32_t* scratch;  ///< `edge_count` words for any use.
  int vertex_count;        ///< From 0 to 2^19.
  int edge_count;          ///< From 0 to 2^25.
  int origin_count;        ///< From 0 to `vertex_count`.
  Generator generator;
  std::uint32_t chances[kScenarios];  ///< Each below the modulus.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
