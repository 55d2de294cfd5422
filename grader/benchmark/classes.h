#pragma once

#include "benchmark/bench.h"

namespace clinic {

/// Grades a class of each lesson, a fifth of it broken, beside a loop over `grader check`.
void print_class_speed(Bench& bench, std::size_t students);

}  // namespace clinic
