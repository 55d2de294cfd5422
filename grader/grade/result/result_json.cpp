#include "result/result_json.h"

#include <array>
#include <string_view>

namespace clinic {
namespace {

constexpr std::array<std::string_view, 12> kStatusNames{
    "passed",  "too_slow", "wrong_answer", "rule_broken", "compile_error", "runtime_error",
    "timeout", "missing",  "inconclusive", "not_timed",   "unsupported",   "grader_error"};
constexpr std::array<std::string_view, 3> kFoundRightNames{"no", "by_simulator", "by_gpu"};
constexpr std::array<std::string_view, 4> kSanitizerStateNames{"not_run", "clean", "failed",
                                                               "unavailable"};
constexpr std::array<std::string_view, 4> kSanitizerToolNames{"memcheck", "racecheck", "synccheck",
                                                              "simulator"};
constexpr std::array<std::string_view, 5> kFlagNames{"beats_floor", "beats_reference", "no_effect",
                                                     "same_as_classmate", "same_as_solution"};
static_assert(kStatusNames.size() == static_cast<std::size_t>(Status::grader_error) + 1);

/// Without the names that only a later release knows.
template <class Enum, std::size_t kCount>
std::vector<Enum> enums_named(const Json& list, const std::array<std::string_view, kCount>& names) {
  std::vector<Enum> known;
  for (const Json& name : list.get_ref<const Json::array_t&>()) {
    if (const std::size_t place = enum_named(name, names, kCount); place < kCount)
      known.push_back(static_cast<Enum>(place));
  }
  return known;
}

/// For a result of release 0.1, which did not store this.
FoundRight found_right_from_status(const Result& result) {
  if (result.simulated) {
    return result.sanitizers == SanitizerState::clean ? FoundRight::by_simulator : FoundRight::no;
  }
  const bool was_timed = result.status == Status::passed || result.status == Status::too_slow ||
                         result.status == Status::inconclusive;
  return was_timed ? FoundRight::by_gpu : FoundRight::no;
}

}  // namespace

std::string name_of(Status status) { return enum_name(status, kStatusNames); }
std::string name_of(SanitizerState state) { return enum_name(state, kSanitizerStateNames); }
std::string name_of(SanitizerTool tool) { return enum_name(tool, kSanitizerToolNames); }

void to_json(Json& json, Status status) { json = name_of(status); }
void to_json(Json& json, FoundRight found) { json = enum_name(found, kFoundRightNames); }
void to_json(Json& json, SanitizerState state) { json = name_of(state); }
void to_json(Json& json, SanitizerTool tool) { json = name_of(tool); }
void to_json(Json& json, Flag flag) { json = enum_name(flag, kFlagNames); }

void from_json(const Json& json, Status& status) {
  status = enum_named(json, kStatusNames, Status::grader_error);
}

void to_json(Json& json, const Result& result) {
  json = {{"lesson", result.lesson},
          {"status", result.status},
          {"score", result.score},
          {"points", result.points},
          {"speedup", result.speedup},
          {"target", result.target},
          {"message", result.message},
          {"cause", result.cause},
          {"private_case", result.private_case},
          {"found_right", result.found_right},
          {"rung", result.rung},
          {"star", result.star},
          {"calibrated", result.calibrated},
          {"simulated", result.simulated},
          {"cases", result.cases},
          {"sanitizers", result.sanitizers},
          {"sanitizer_tools", result.sanitizer_tools},
          {"sanitizer_problem", result.sanitizer_problem},
          {"timing", result.timing},
          {"notes", result.notes},
          {"flags", result.flags},
          {"warnings", result.warnings},
          {"output", result.output},
          {"provenance", result.provenance},
          {"stage_seconds", result.stage_seconds}};
}

void from_json(const Json& json, Result& result) {
  read_field(json, "lesson", result.lesson);
  read_field(json, "status", result.status);
  read_field(json, "score", result.score);
  read_field(json, "points", result.points);
  read_field(json, "speedup", result.speedup);
  read_field(json, "target", result.target);
  read_field(json, "message", result.message);
  read_field(json, "star", result.star);
  read_field(json, "calibrated", result.calibrated);
  read_field(json, "simulated", result.simulated);
  read_field(json, "cases", result.cases);
  read_field(json, "timing", result.timing);
  read_field(json, "notes", result.notes);
  read_field(json, "warnings", result.warnings);
  read_field(json, "output", result.output);
  read_field(json, "provenance", result.provenance);
  result.sanitizers =
      enum_named(json.at("sanitizers"), kSanitizerStateNames, SanitizerState::not_run);
  result.sanitizer_tools =
      enums_named<SanitizerTool>(json.at("sanitizer_tools"), kSanitizerToolNames);
  result.flags = enums_named<Flag>(json.at("flags"), kFlagNames);

  read_added_field(json, "rung", result.rung);
  read_added_field(json, "cause", result.cause);
  read_added_field(json, "private_case", result.private_case);
  read_added_field(json, "sanitizer_problem", result.sanitizer_problem);
  read_added_field(json, "stage_seconds", result.stage_seconds);
  result.found_right = found_right_from_status(result);
  if (json.contains("found_right"))
    result.found_right = enum_named(json["found_right"], kFoundRightNames, result.found_right);
}

}  // namespace clinic
