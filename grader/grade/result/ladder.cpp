#include "result/ladder.h"

#include <cmath>

namespace clinic {

std::optional<Rung> rung_of(const Timing& timing, const std::vector<LadderStep>& ladder) {
  // A kernel has reached a step when it has come this far from the one below, in logarithms.
  constexpr double kShareOfStep = 0.75;
  const auto reference = timing.peers.find(Timing::kReference);
  if (ladder.empty() || reference == timing.peers.end()) return std::nullopt;
  const double top = std::log(timing.baseline.seconds / reference->second.seconds);
  if (top <= 0) return std::nullopt;
  const double height = std::log(timing.baseline.seconds / timing.learner.seconds) / top *
                        std::log(ladder.back().speedup);

  Rung rung{.total = ladder.size(), .step = {}, .next_step = {}};
  double below = 0;
  for (const LadderStep& step : ladder) {
    if (height < std::lerp(below, std::log(step.speedup), kShareOfStep)) {
      rung.next_step = step.name;
      break;
    }
    below = std::log(step.speedup);
    rung.step = step.name;
    ++rung.number;
  }
  return rung;
}

}  // namespace clinic
