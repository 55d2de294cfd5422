#include "check/sanitizers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace clinic {
namespace {

constexpr std::size_t kLongestLogBytes = std::size_t{16} << 20;

struct Tool {
  SanitizerTool id;
  const char* finds;
  Status status;
  Cause cause;
  /// Findings inside the toolkit must not crowd out one in the learner's lines. racecheck reports
  /// each pair of lines once a launch, and synccheck reports each thread.
  int most_reports;
  std::size_t mebibytes;  ///< That it takes on the card, as measured on an H200.
};

constexpr std::array kTools{
    Tool{SanitizerTool::memcheck, "a bad memory access", Status::runtime_error, Cause::bad_access,
         1, 240},
    Tool{SanitizerTool::racecheck, "a race on shared memory, so the answer depends on luck",
         Status::wrong_answer, Cause::race, 2000, 120},
    Tool{SanitizerTool::synccheck, "a barrier or warp operation that some threads miss",
         Status::wrong_answer, Cause::divergence, 4000, 120}};

const Tool& tool_for(SanitizerTool id) { return kTools.at(static_cast<std::size_t>(id)); }

bool names_a_line_of(const Source& source, const SanitizerReport& report) {
  const std::vector<std::string> own = source.file_names();
  return std::ranges::find_first_of(report.files, own) != report.files.end();
}

bool is_tool_failure(const SanitizerReport& report) {
  return report.kind == SanitizerReport::Kind::tool_failure;
}

CasesJob job_under(const Tool& tool, const GradingHost& host, CasesJob job,
                   const fs::path& folder) {
  // The log has a file of its own, so nothing that the learner prints can pass for it.
  std::vector<std::string> wrapper{host.toolkit.sanitizer.value(), "--tool=" + name_of(tool.id),
                                   "--log-file=" + (folder / "log").string(), "--show-backtrace=no",
                                   fmt::format("--print-limit={}", tool.most_reports)};
  if (tool.id == SanitizerTool::memcheck) wrapper.emplace_back("--report-api-errors=no");
  job.worker = host.worker_command(false, wrapper, folder);
  job.mode = CasesMode::sanitized;
  return job;
}

Failure failure_for(const Tool& tool, const SanitizerReport& report) {
  return {tool.status, fmt::format("{} found {}:\n  {}", name_of(tool.id), tool.finds, report.text),
          tool.cause};
}

/// The most believable of the findings whose source lines show that the tool works, if any.
std::optional<SanitizerVerdict> located_finding(const Tool& tool, const SanitizerLog& log,
                                                const Source& source, const ModuleTraits& ptx) {
  std::optional<SanitizerVerdict> best;
  for (const SanitizerReport& report : log.reports) {
    const bool is_memcheck = tool.id == SanitizerTool::memcheck;
    if (is_memcheck ? !names_a_line_of(source, report) : report.files.empty()) continue;
    const Certainty certainty =
        is_memcheck ? Certainty::certain : certainty_of(report, source, ptx);
    if (!best || certainty > best->certainty)
      best = {tool.id, failure_for(tool, report), certainty};
  }
  return best;
}

}  // namespace

Certainty certainty_of(const SanitizerReport& report, const Source& source,
                       const ModuleTraits& ptx) {
  using Kind = SanitizerReport::Kind;
  const bool is_own = names_a_line_of(source, report);
  // racecheck knows barriers, but not order that comes from atomics and fences, as in a tile of
  // several warps. synccheck misses the arrival that an asynchronous copy makes at its barrier.
  const bool may_misjudge =
      report.kind == Kind::async_barrier ||
      (report.kind == Kind::race &&
       (ptx.orders_by_memory || (!is_own && report.in_synchronisation_library)));
  if (is_own && report.kind == Kind::race && ptx.stores_volatile && !ptx.acquires)
    return Certainty::certain;
  if (is_own) return may_misjudge ? Certainty::unless_simulator_clears : Certainty::certain;
  return may_misjudge ? Certainty::none : Certainty::unless_simulator_clears;
}

bool SanitizerRun::Findings::is_wrong_or_slow() const {
  return failure && !tool_could_not_run() &&
         (failure->status == Status::wrong_answer || failure->status == Status::timeout);
}

bool SanitizerRun::Findings::tool_could_not_run() const {
  if (!log.reports.empty()) return std::ranges::all_of(log.reports, is_tool_failure);
  return failure && may_be_lack_of_memory(failure->cause);
}

std::string SanitizerRun::Findings::complaint() const {
  if (!log.reports.empty()) return log.reports.front().text;
  return failure ? failure->message : "the run did not finish.";
}

SanitizerRun::SanitizerRun(SanitizerTool tool, const GradingHost& host,
                           const CompiledLesson& lesson, const CasesJob& job, CardMemory* memory)
    : tool_(tool),
      host_(&host),
      lesson_(&lesson),
      memory_(memory),
      job_(job_under(tool_for(tool), host, job, scratch_.path())),
      judge_(host.installation, job_) {}

SanitizerRun::Findings SanitizerRun::findings_in(const fs::path& module, bool alone) {
  Findings found;
  try {
    const Programs programs{lesson_->tests.get(), module};
    const std::size_t tool_bytes = alone ? CardMemory::kAll : tool_for(tool_).mebibytes << 20;
    found.failure = CardMemory::run_cases(memory_, judge_, job_, programs, tool_bytes).failure;
  } catch (const std::runtime_error& error) {
    found.failure = {Status::grader_error, error.what()};
  }
  if (const fs::path log = scratch_.path() / "log"; fs::is_regular_file(fs::symlink_status(log)))
    found.log = SanitizerLog::parse(read_file(log, kLongestLogBytes));
  // Past the fault and its line come threads and addresses, which could be a private case's.
  for (SanitizerReport& report : found.log.reports) {
    if (fs::exists(lesson_->lesson->private_tests()))
      report.text = report.text.substr(0, report.text.find('\n', report.text.find('\n') + 1));
  }
  // A log that a full disk cut short says nothing of the kernel or of the tool.
  if (!found.clean()) require_room(scratch_.path());
  return found;
}

SanitizerRun::Findings SanitizerRun::findings_alone_in(const fs::path& module) const {
  CasesJob job = job_;
  job.drop_stacks = false;
  return SanitizerRun(tool_, *host_, *lesson_, job, memory_).findings_in(module, true);
}

std::optional<SanitizerVerdict> SanitizerRun::evident_verdict(const Findings& found,
                                                              const fs::path& module,
                                                              const Source& source) const {
  if (found.clean()) return SanitizerVerdict{tool_};
  // A finding may end the kernel, so the cases' own failure adds nothing to it.
  return located_finding(tool_for(tool_), found.log, source, ModuleTraits::of_module(module));
}

std::optional<SanitizerVerdict> SanitizerRun::verdict_on(const fs::path& module,
                                                         const Source& source) {
  first_findings_ = findings_in(module);
  return evident_verdict(first_findings_, module, source);
}

SanitizerVerdict SanitizerRun::verdict_alone_on(const fs::path& module,
                                                const Source& source) const {
  // Only the baseline can show that the tool does not work: learner code could feign it.
  const Findings ours = findings_alone_in(lesson_->kernels.at(Timing::kBaseline).get());
  if (!ours.clean()) {
    return {.tool = tool_,
            .problem = fmt::format("{} does not work here ({})", name_of(tool_), ours.complaint())};
  }
  // A second try could hide a race, or take another minute. But a worker with no stacks may
  // fail in any way.
  const bool is_settled = first_findings_.is_wrong_or_slow() && !job_.drop_stacks;
  const Findings theirs = is_settled ? first_findings_ : findings_alone_in(module);
  if (const auto verdict = evident_verdict(theirs, module, source)) return *verdict;

  if (theirs.tool_could_not_run()) {
    const std::string problem =
        fmt::format("{} could not run your kernel ({})", name_of(tool_), theirs.complaint());
    // This too could be feigned, so it passes only on the simulator's word.
    return {tool_,
            Failure{Status::grader_error,
                    fmt::format("The answers were right, but {}, and the simulator cannot take its "
                                "place. Free some of the GPU's memory, and check again.",
                                problem)},
            Certainty::unless_simulator_clears, problem};
  }
  const bool was_suspended = theirs.failure && theirs.failure->cause == Cause::suspended;
  const auto report = std::ranges::find_if_not(theirs.log.reports, is_tool_failure);
  if (report != theirs.log.reports.end() && !was_suspended)
    return {tool_, failure_for(tool_for(tool_), *report)};
  Failure failure = theirs.failure.value_or(Failure{Status::grader_error, theirs.complaint()});
  failure.message = fmt::format("Under {}: {}", name_of(tool_), failure.message);
  return {tool_, failure};
}

std::optional<std::string> SanitizerRun::locate_fault(const fs::path& module,
                                                      const Source& source) {
  const SanitizerLog log = findings_in(module).log;
  if (log.reports.empty() || !names_a_line_of(source, log.reports.front())) return std::nullopt;
  return failure_for(tool_for(tool_), log.reports.front()).message;
}

}  // namespace clinic
