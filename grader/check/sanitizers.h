#pragma once

#include <list>

#include "check/judge_process.h"
#include "check/sanitizer_log.h"
#include "check/station.h"

namespace clinic {

struct SanitizerVerdict {
  std::optional<Failure> failure;
  std::string why_unavailable;  ///< Empty if all three tools worked.
};

/// memcheck, racecheck and synccheck, side by side, each over the lesson's small cases.
class Sanitizers {
 public:
  /// Starts the tools and CUDA under them, before there is a module to check.
  Sanitizers(const Station& station, const Lesson& lesson, Setup setup);
  Sanitizers(const Sanitizers&) = delete;
  Sanitizers& operator=(const Sanitizers&) = delete;
  ~Sanitizers();

  void start(const CasesJob& job);

  SanitizerVerdict verdict();

  /// memcheck's report, if it has one that names a line of the learner's.
  std::optional<std::string> locate_bad_access();

 private:
  /// One tool over one module.
  struct Run {
    struct Report {
      SanitizerLog log;
      std::optional<Failure> failure;
      [[nodiscard]] bool clean() const { return log.clean && !failure; }
    };

    Run(const Station& station, const Lesson& lesson, Setup setup, std::string name);
    Report finish();

    std::string tool;
    ScratchFolder scratch;
    JudgeProcess judge;
  };

  [[nodiscard]] bool names_a_line(const SanitizerLog& log) const;

  const Station* station_;
  const Lesson* lesson_;
  Setup setup_;
  CasesJob job_;
  std::list<Run> runs_;
};

}  // namespace clinic
