#include "check/sanitizers.h"

#include <fmt/format.h>

#include <array>

#include "check/judge_process.h"
#include "check/sanitizer_log.h"
#include "support/parallel.h"

namespace clinic {
namespace {

struct Tool {
  const char* name;
  const char* finds;
  Status status;
};

constexpr std::array kTools{
    Tool{"memcheck", "a bad memory access", Status::runtime_error},
    Tool{"racecheck", "a race on shared memory, so the answer depends on luck",
         Status::wrong_answer},
    Tool{"synccheck", "a barrier or warp operation that some threads miss", Status::wrong_answer}};

/// What came of one tool over one module.
struct ToolRun {
  SanitizerLog log;
  std::optional<Failure> failure;  ///< Of the cases themselves.

  [[nodiscard]] bool clean() const { return log.clean && !failure; }
  [[nodiscard]] bool names_a_line_of(const Lesson& lesson) const {
    return log.finding.find(lesson.file_name() + ":") != std::string::npos;
  }
  [[nodiscard]] std::string complaint() const {
    if (!log.finding.empty()) return log.finding;
    return failure ? failure->message : "the run did not finish.";
  }
};

ToolRun run_tool(const Tool& tool, const Station& station, const Lesson& lesson, CasesJob job) {
  // The log has a file of its own, so nothing that the learner prints can pass for it.
  const ScratchFolder scratch;
  const fs::path log = scratch.path() / "log";
  std::vector<std::string> wrapper{
      station.toolkit.sanitizer.value_or(""), fmt::format("--tool={}", tool.name),
      "--log-file=" + log.string(), "--show-backtrace=no", "--print-limit=1"};
  if (&tool == &kTools.front()) wrapper.emplace_back("--report-api-errors=no");
  job.worker = station.worker_command(wrapper, scratch.path());
  job.sanitized = true;

  ToolRun outcome;
  try {
    outcome.failure =
        JudgeProcess(station.installation.judge_for(lesson), job).cases_report().failure;
  } catch (const std::runtime_error& error) {
    outcome.failure = {Status::grader_error, error.what()};
  }
  if (fs::is_regular_file(fs::symlink_status(log))) {
    outcome.log = SanitizerLog::parse(read_file(log, std::size_t{1} << 20));
  }
  return outcome;
}

Failure blame(const Tool& tool, const ToolRun& outcome) {
  if (!outcome.log.finding.empty()) {
    return {tool.status,
            fmt::format("{} found {}:\n  {}", tool.name, tool.finds, outcome.log.finding)};
  }
  return {outcome.failure ? outcome.failure->status : Status::runtime_error,
          fmt::format("Under {}: {}", tool.name, outcome.complaint()),
          outcome.failure ? outcome.failure->cause : Cause::unknown};
}

SanitizerVerdict verdict_of(const Tool& tool, const Station& station, const Lesson& lesson,
                            CasesJob job) {
  const ToolRun theirs = run_tool(tool, station, lesson, job);
  if (theirs.clean()) return {};
  if (theirs.names_a_line_of(lesson)) return {blame(tool, theirs), {}};

  // Only the baseline can show that the tool does not work: learner code could feign it.
  job.module = job.baseline;
  const ToolRun ours = run_tool(tool, station, lesson, job);
  if (!ours.clean()) {
    return {std::nullopt, fmt::format("{} does not work here ({})", tool.name, ours.complaint())};
  }
  return {blame(tool, theirs), {}};
}

}  // namespace

SanitizerVerdict run_sanitizers(const Station& station, const Lesson& lesson, const CasesJob& job,
                                bool threads_cooperate) {
  if (!station.toolkit.sanitizer) return {std::nullopt, "compute-sanitizer is not installed"};
  std::vector<SanitizerVerdict> verdicts(threads_cooperate ? kTools.size() : 1);
  parallel_for(
      verdicts.size(),
      [&](std::size_t i) { verdicts.at(i) = verdict_of(kTools.at(i), station, lesson, job); },
      kTools.size());

  SanitizerVerdict overall;
  for (const SanitizerVerdict& verdict : verdicts) {
    if (!overall.failure) overall.failure = verdict.failure;
    if (overall.why_unavailable.empty()) overall.why_unavailable = verdict.why_unavailable;
    overall.tools.push_back(static_cast<SanitizerTool>(overall.tools.size()));
  }
  return overall;
}

std::optional<std::string> locate_bad_access(const Station& station, const Lesson& lesson,
                                             const CasesJob& job) {
  if (!station.toolkit.sanitizer) return std::nullopt;
  const ToolRun outcome = run_tool(kTools.front(), station, lesson, job);
  if (!outcome.names_a_line_of(lesson)) return std::nullopt;
  return blame(kTools.front(), outcome).message;
}

}  // namespace clinic
