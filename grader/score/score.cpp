#include "score/score.h"

#include <algorithm>
#include <cmath>

namespace clinic {

double target_for(double threshold, double plain_cure_speedup) {
  return std::min(threshold,
                  std::max(std::pow(plain_cure_speedup, 0.75), 0.6 * plain_cure_speedup));
}

double least_speedup_for(double target) {
  // Starters that are very slow are so by fighting over a lock or the heap, and such times scatter
  // by much more than 3%. So what would earn under a twentieth of the points earns none.
  return std::max(1.03, std::pow(target, 0.05));
}

double credit_for(double speedup, double target) {
  if (speedup < least_speedup_for(target)) return 0;
  return std::clamp(std::log(speedup) / std::log(target), 0.0, 1.0);
}

}  // namespace clinic
