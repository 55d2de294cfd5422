#pragma once

#include "benchmark/bench.h"

// How the class commands that need no GPU grow with the class.

namespace clinic {

/// `class grade --dry-run` on 200 and 2,000 students.
void print_intake_speed(const Bench& bench);

/// `class export` of 500 and 5,000 students, each with an override.
void print_export_speed(const Bench& bench);

}  // namespace clinic
