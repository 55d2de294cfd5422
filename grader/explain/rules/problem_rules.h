#pragma once

#include <span>

#include "profile/profile.h"
#include "rules/finding.h"

namespace clinic {

/// Diagnoses the kernels of one call together. It adds the faults that show only beside the fewest
/// bytes that the problem must move: a kernel may be at DRAM's limit and still move far more.
/// @param kernels the one with the longest launch first
/// @param least_bytes 0 if they are not known
Diagnosis diagnose_problem(std::span<const Profile> kernels, double least_bytes = 0);

/// Restates a finding in a part of a call, which takes this share of its time, for the whole call.
void scale_to_whole(Finding& finding, double share);

}  // namespace clinic
