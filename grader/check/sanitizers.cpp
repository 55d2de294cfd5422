#include "check/sanitizers.h"

#include <fmt/core.h>

namespace clinic {
namespace {

Setup under_sanitizer(Setup setup, const Station& station, const std::string& tool,
                      const fs::path& folder) {
  // The log has a file of its own, so nothing that the learner prints can pass for it.
  std::vector<std::string> wrapper{station.toolkit.sanitizer.value_or(""), "--tool=" + tool,
                                   "--log-file=" + (folder / "log").string(), "--show-backtrace=no",
                                   "--print-limit=1"};
  if (tool == "memcheck") wrapper.emplace_back("--report-api-errors=no");
  setup.worker = station.worker_command(wrapper, folder);
  setup.sanitized = true;
  setup.eager = false;
  return setup;
}

Failure blame(const std::string& tool, const SanitizerLog& log, std::optional<Failure> failure) {
  if (!log.finding.empty()) {
    const char* what = "a bad memory access";
    if (tool == "racecheck") what = "a race on shared memory, so the answer depends on luck";
    if (tool == "synccheck") what = "a barrier or warp operation that some threads miss";
    return {tool == "memcheck" ? Status::runtime_error : Status::wrong_answer,
            fmt::format("{} found {}:\n  {}", tool, what, log.finding)};
  }
  if (!failure) failure = {Status::runtime_error, "the run did not finish."};
  return {failure->status, fmt::format("Under {}: {}", tool, failure->message)};
}

}  // namespace

Sanitizers::Run::Run(const Station& station, const Lesson& lesson, Setup setup, std::string name)
    : tool(std::move(name)),
      judge(station.installation.judge_for(lesson),
            under_sanitizer(std::move(setup), station, tool, scratch.path())) {}

Sanitizers::Run::Report Sanitizers::Run::finish() {
  Report report;
  try {
    report.failure = judge.cases_report().failure;
  } catch (const std::runtime_error& error) {
    report.failure = {Status::grader_error, error.what()};
  }
  const fs::path log = scratch.path() / "log";
  if (fs::is_regular_file(fs::symlink_status(log)))
    report.log = SanitizerLog::parse(read_file(log));
  return report;
}

Sanitizers::Sanitizers(const Station& station, const Lesson& lesson, Setup setup)
    : station_(&station), lesson_(&lesson), setup_(std::move(setup)) {
  if (!station.toolkit.sanitizer) return;
  for (const char* tool : {"memcheck", "racecheck", "synccheck"}) {
    runs_.emplace_back(station, lesson, setup_, tool);
  }
}

Sanitizers::~Sanitizers() {
  for (Run& run : runs_) run.judge.stop();
}

void Sanitizers::start(const CasesJob& job) {
  job_ = job;
  for (Run& run : runs_) run.judge.start_cases(job);
}

bool Sanitizers::names_a_line(const SanitizerLog& log) const {
  return log.finding.find(lesson_->file_name() + ":") != std::string::npos;
}

SanitizerVerdict Sanitizers::verdict() {
  SanitizerVerdict verdict;
  if (runs_.empty()) verdict.why_unavailable = "compute-sanitizer is not installed";
  for (Run& run : runs_) {
    const Run::Report report = run.finish();
    if (report.clean()) continue;
    if (!names_a_line(report.log)) {
      // Only the baseline can show that the tool does not work: learner code could feign it.
      Run control(*station_, *lesson_, setup_, run.tool);
      control.judge.start_cases({job_.baseline, job_.baseline});
      if (const Run::Report ours = control.finish(); !ours.clean()) {
        const std::string why = ours.failure ? ours.failure->message : "it left no report";
        verdict.why_unavailable = fmt::format("{} does not work here ({})", run.tool,
                                              ours.log.finding.empty() ? why : ours.log.finding);
        continue;
      }
    }
    return {blame(run.tool, report.log, report.failure), {}};
  }
  return verdict;
}

std::optional<std::string> Sanitizers::locate_bad_access() {
  if (runs_.empty()) return std::nullopt;
  const SanitizerLog log = runs_.front().finish().log;
  if (!names_a_line(log)) return std::nullopt;
  return blame(runs_.front().tool, log, std::nullopt).message;
}

}  // namespace clinic
