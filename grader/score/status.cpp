#include "score/status.h"

#include <algorithm>
#include <array>

#include "score/result_json.h"

namespace clinic {
namespace {

constexpr std::array<std::string_view, 11> kNames{
    "passed",  "too_slow", "wrong_answer", "rule_broken", "compile_error", "runtime_error",
    "timeout", "missing",  "inconclusive", "not_timed",   "grader_error"};
static_assert(kNames.size() == static_cast<std::size_t>(Status::grader_error) + 1);

}  // namespace

std::string name_of(Status status) {
  return std::string(kNames.at(static_cast<std::size_t>(status)));
}

void to_json(Json& json, Status status) { json = name_of(status); }

/// A status that we do not know is no verdict.
void from_json(const Json& json, Status& status) {
  const auto* name = std::ranges::find(kNames, json.get<std::string>());
  status = name == kNames.end() ? Status::grader_error : static_cast<Status>(name - kNames.begin());
}

}  // namespace clinic
