#pragma once

#include "benchmark/bench.h"

namespace clinic {

/// Profiles each starter and reference, and prints what the diagnosis makes of them. Nsight
/// Compute's output is left in `folder`, in the form of the tests' fixtures.
void print_diagnoses(const Bench& bench, const fs::path& folder);

}  // namespace clinic
