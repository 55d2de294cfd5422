#pragma once

#include <vector>

#include "score/result.h"

namespace clinic {

/// Needs at least one value.
double median(std::vector<double> values);

/// The median, with the larger half of its confidence interval (about 95%). The interval comes from
/// the samples' ranks alone, so it assumes no distribution and outliers do not widen it.
Measurement estimate(std::vector<double> seconds);

}  // namespace clinic
