#pragma once

#include "check/station.h"
#include "judge/conversation.h"

namespace clinic {

struct SanitizerVerdict {
  std::optional<Failure> failure;
  std::string why_unavailable;         ///< Empty if all the tools worked.
  std::vector<SanitizerTool> tools{};  ///< Those that ran.
};

/// Runs memcheck, racecheck and synccheck side by side, each over the lesson's small cases.
/// @param threads_cooperate if not, the last two have nothing to look at, and are spared
SanitizerVerdict run_sanitizers(const Station& station, const Lesson& lesson, const CasesJob& job,
                                bool threads_cooperate);

/// For a kernel that has crashed: memcheck's report, if it has one that names the learner's line.
std::optional<std::string> locate_bad_access(const Station& station, const Lesson& lesson,
                                             const CasesJob& job);

}  // namespace clinic
