#pragma once

namespace clinic {

/// Where the plain cure gains less than this, the lesson's effect does not exist on the GPU.
constexpr double kLeastEffect = 1.1;

/// The speedup that passes: the lesson's threshold, lowered until the plain cure clears it.
double target_for(double threshold, double plain_cure_speedup);

/// A speedup below this is taken for noise, and earns nothing.
double least_speedup_for(double target);

/// The share of the points that a correct kernel earns, from 0 to 1.
double credit_for(double speedup, double target);

}  // namespace clinic
