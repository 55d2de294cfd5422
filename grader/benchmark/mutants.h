#pragma once

#include <cstdint>

#include "benchmark/bench.h"

namespace clinic {

enum class MutantGrading : std::uint8_t {
  on_gpu,           ///< As a student's file is graded, up to the timing.
  simulator_first,  ///< The same, but only for those that `check --cpu` does not reject.
  on_simulator,
  left_for_gpu,  ///< As `on_gpu`, but only those that are listed as beyond the simulator.
};

/// Grades mutants of the lessons' references and variants, and prints what became of them. False if
/// one was neither rejected nor explained by surviving_mutants.yaml.
bool print_mutants(const Bench& bench, MutantGrading grading);

}  // namespace clinic
