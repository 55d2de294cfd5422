#pragma once

#include <optional>
#include <string>

#include "check/card_memory.h"
#include "check/compiled_lesson.h"
#include "compile/module_traits.h"
#include "host/sanitizer_log.h"

namespace clinic {

/// How far a finding can be believed, from least to most. racecheck and synccheck misjudge some of
/// the toolkit's own synchronisation, which the simulator models.
enum class Certainty : std::uint8_t {
  none,                     ///< It never fails a kernel.
  unless_simulator_clears,  ///< It stands if the simulator could not test the kernel.
  certain,
};

/// Of a report of racecheck's or synccheck's that names a source line.
Certainty certainty_of(const SanitizerReport& report, const Source& source,
                       const ModuleTraits& ptx);

/// What one tool says of one kernel. With neither a failure nor a problem, it is clean. With both,
/// the tool runs the baseline and could not run this kernel.
struct SanitizerVerdict {
  SanitizerTool tool = SanitizerTool::memcheck;
  std::optional<Failure> failure{};
  Certainty certainty = Certainty::certain;
  std::optional<std::string> problem{};  ///< Why the tool could not look.
};

/// A judge whose worker runs under one of compute-sanitizer's tools, for the small cases.
class SanitizerRun {
 public:
  /// Starts the processes, as JudgeProcess does.
  /// @param memory in which its workers are to take turns; or null
  SanitizerRun(SanitizerTool tool, const GradingHost& host, const CompiledLesson& lesson,
               const CasesJob& job, CardMemory* memory);

  JudgeProcess& judge() { return judge_; }

  /// Runs the cases. Call this or locate_fault(), once.
  /// @return nothing if the run failed and names no line
  std::optional<SanitizerVerdict> verdict_on(const fs::path& module, const Source& source);
  /// Decides what verdict_on() left open. Call it when the other sanitizers have ended, since they
  /// may have taken the memory that this one needed.
  [[nodiscard]] SanitizerVerdict verdict_alone_on(const fs::path& module,
                                                  const Source& source) const;
  /// For a kernel that has crashed: the tool's report, if it has one that names the learner's line.
  std::optional<std::string> locate_fault(const fs::path& module, const Source& source);

 private:
  struct Findings {
    SanitizerLog log;
    std::optional<Failure> failure;  ///< Of the cases themselves.

    [[nodiscard]] bool clean() const { return log.clean && !failure; }
    /// Whether the cases ran and came out wrong or too slow, which no lack of memory causes.
    [[nodiscard]] bool is_wrong_or_slow() const;
    /// Whether the tool says that it failed, or CUDA lacked what it had without the tool.
    [[nodiscard]] bool tool_could_not_run() const;
    [[nodiscard]] std::string complaint() const;
  };

  /// If the run is clean, or has a finding with its line.
  [[nodiscard]] std::optional<SanitizerVerdict> evident_verdict(const Findings& found,
                                                                const fs::path& module,
                                                                const Source& source) const;
  Findings findings_in(const fs::path& module, bool alone = false);
  /// In a new worker with CUDA's own settings, and with no other beside it where memory is short.
  [[nodiscard]] Findings findings_alone_in(const fs::path& module) const;

  SanitizerTool tool_;
  const GradingHost* host_;
  const CompiledLesson* lesson_;
  CardMemory* memory_;
  ScratchFolder scratch_;
  CasesJob job_;
  JudgeProcess judge_;
  Findings first_findings_;
};

}  // namespace clinic
