#pragma once

#include "benchmark/bench.h"

namespace clinic {

/// How long `check --cpu` takes on each starter and reference, once they are compiled.
void print_simulator_speed(const Bench& bench);

/// Puts the same problems to the GPU and the simulator, for every kernel that should be right.
void print_simulator_agreement(const Bench& bench);

}  // namespace clinic
