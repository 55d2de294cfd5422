#pragma once

#include <optional>

#include "result/costs.h"

namespace clinic {

/// Where the plain cure gains less than this, the lesson's effect does not exist on the GPU.
constexpr double kLeastEffect = 1.1;

/// What the solutions gained in an earlier timing on this model of GPU.
struct KnownSpeedups {
  std::map<std::string, double> by_name;  ///< As in Timing::peers.
  bool in_cache = false;
};

/// How a lesson turns a speedup into points.
struct Scoring {
  double threshold = 0;
  /// Where the threshold is too near the plain cure's speedup, the target is this share of that.
  double share_of_cure = 0.6;
  double credit_from = 1;       ///< The speedup at which points begin.
  KnownSpeedups calibration{};  ///< Stands in for solutions that are not timed.
  /// Stands in for the plain cure where that is neither timed nor calibrated.
  std::optional<Costs> costs{};
  /// If not, sampling ends once the status is certain, and whether any points are earned.
  bool needs_exact_score = true;
};

/// The speedup that passes: the lesson's threshold, lowered until the plain cure clears it.
double target_for(const Scoring& scoring, double plain_cure_speedup);

/// The same from a projected speedup, with more room, since no two cards are alike.
double cautious_target_for(const Scoring& scoring, double projected_speedup);

/// A speedup below this earns nothing.
double least_speedup_for(const Scoring& scoring, double target);

/// The share of the points that a correct kernel earns, from 0 to 1.
double credit_for(const Scoring& scoring, double speedup, double target);

}  // namespace clinic
