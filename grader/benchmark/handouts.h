#pragma once

#include "benchmark/bench.h"

namespace clinic {

/// Grades each starter and plain cure in a handout with no calibration, on the whole card and on
/// partitions of it. False unless every plain cure passes and every starter scores 0.
bool print_handout_targets(const Bench& bench);

}  // namespace clinic
