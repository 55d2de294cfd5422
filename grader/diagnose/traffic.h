#pragma once

#include "check/station.h"
#include "score/costs.h"

namespace clinic {

/// A lesson's costs: cycles from a timing, and DRAM bytes from Nsight Compute where that works.
/// @param timing one of this lesson on this station's card, with the plain cure in it
Costs measure_costs(const Station& station, const Lesson& lesson, const Timing& timing);

}  // namespace clinic
