#pragma once

#include "rules/finding.h"
#include "timeline/wall_time.h"

namespace clinic {

/// The faults of a program as a whole, the costliest first. A weight is a share of the wall time.
/// @param least_seconds that a cure must be able to save
std::vector<Finding> diagnose_program(const Timeline& timeline, const WallTime& wall,
                                      double least_seconds = 0.01);

}  // namespace clinic
