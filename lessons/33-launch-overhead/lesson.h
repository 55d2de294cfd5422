#pragma once

#include <cuda_runtime.h>

constexpr int kMostStates = 16384;
constexpr int kMostSteps = 2048;

/// The forward pass of the Viterbi algorithm, which finds the sequence of states that best explains
/// a signal. A state can be reached from four others. For each step t and state s, in exact
/// integers:
///
///     before      = row t - 1 of costs, or first_costs if t is 0
///     best        = the least of before[sources[s].x] + penalties[s].x, and so for y, z and w
///     costs[t][s] = best + abs(signal[t] - levels[s])
///
/// Any state may be a source of any other, so a step needs the whole of the step before it.
/// First costs, penalties, levels and the signal are from 0 to 4095.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. Their addresses,
/// their contents and the two sizes may all change from call to call. The timed calls have the same
/// sizes.
struct Args {
  const int4* sources;     ///< For each state, four states from 0 to `states - 1`.
  const int4* penalties;   ///< For each state, the cost of coming from each of its sources.
  const int* levels;       ///< For each state, the signal that it predicts.
  const int* first_costs;  ///< For each state, its cost before step 0.
  const int* signal;       ///< One value for each step.
  int* costs;              ///< `steps` rows of `states` results.
  int states;              ///< From 1 to kMostStates.
  int steps;               ///< From 0 to kMostSteps.
};

/// Starts the work, on `stream` or on streams of its own. It need not wait for it: the caller waits
/// until the device is idle, and the time until then is what counts. It may keep streams, graphs
/// and buffers for later calls, in static variables. Untimed calls come before the timed ones.
void solve(const Args& args, cudaStream_t stream);
