#pragma once

#include <string>

#include "report/console.h"
#include "score/result.h"

namespace clinic {

/// A result as the learner reads it.
std::string verdict_text(const Result& result, const Style& style);

/// Rounded down, so that a score just short of full marks never looks like them.
std::string format_score(double score);

}  // namespace clinic
