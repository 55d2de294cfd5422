#pragma once

#include "profile/profile.h"
#include "rules/finding.h"

namespace clinic {

/// As diagnose(), with the faults that show only beside the fewest bytes that the problem must
/// move. A kernel may be at DRAM's limit and still move far more than those.
Diagnosis diagnose_problem(const Profile& profile, double least_bytes);

}  // namespace clinic
