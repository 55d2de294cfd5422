#include "score/score.h"

#include <algorithm>
#include <cmath>

namespace clinic {

double target_for(double threshold, double plain_cure_speedup) {
  return std::min(threshold,
                  std::max(std::pow(plain_cure_speedup, 0.75), 0.6 * plain_cure_speedup));
}

double credit_for(double speedup, double target) {
  if (speedup < kLeastSpeedup) return 0;
  return std::clamp(std::log(speedup) / std::log(target), 0.0, 1.0);
}

}  // namespace clinic
