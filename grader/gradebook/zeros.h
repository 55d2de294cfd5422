#pragma once

#include "gradebook/gradebook.h"

namespace clinic {

/// The rule for a 0: it stands only if we know that the student handed in nothing, or something
/// wrong. Any other loses its score, and is listed with what to do. It may be called again.
void withhold_doubtful_zeros(Gradebook& book);

}  // namespace clinic
