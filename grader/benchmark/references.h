#pragma once

#include "benchmark/bench.h"

namespace clinic {

/// Prints docs/references.md: each lesson's kernels against the card's ceilings and the libraries.
void print_references_page(const Bench& bench);

}  // namespace clinic
