#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/timing.h"

namespace clinic {

/// One of a lesson's kernels from naive to fast, with its speedup on the author's card.
struct LadderStep {
  double speedup = 0;
  std::string name;
};

/// How far up its lesson's ladder a kernel's speed is.
struct Rung {
  std::size_t number = 0;  ///< 0 below the first.
  std::size_t total = 0;
  std::string step;       ///< Empty below the first.
  std::string next_step;  ///< Empty at the top.
};

/// The ladder's last step is the reference, whose speedup here scales the others. Null without it.
std::optional<Rung> rung_of(const Timing& timing, const std::vector<LadderStep>& ladder);

}  // namespace clinic
