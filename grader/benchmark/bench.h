#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "course/course.h"
#include "host/grading_host.h"
#include "result/result.h"
#include "testing/workspace.h"

namespace clinic {

/// A throwaway copy of the course on this machine, and the lessons to measure.
struct Bench {
  Workspace workspace = Workspace::real();
  Course course{workspace.root()};
  GradingHost host = GradingHost::inspect(Installation::of_this_program(), course.root());
  std::vector<const Lesson*> lessons;

  /// Grades the file so many times, each with its own seed, judge and workers.
  [[nodiscard]] std::vector<Result> grade(const Lesson& lesson, const fs::path& file,
                                          std::size_t times) const;

  /// The card, driver, toolkit, cores and sandbox, in a line.
  [[nodiscard]] std::string machine() const;
};

/// One bare call of nvcc, with no cache or sandbox. Throws if it fails.
void compile_directly(const GradingHost& host, const fs::path& file, const fs::path& module,
                      std::vector<std::string> options, NeededArchitecture needed = {});

/// Watches the resident memory of every grader and judge together.
class MemoryWatch {
 public:
  MemoryWatch();
  [[nodiscard]] double peak_megabytes() const { return peak_; }

 private:
  std::atomic<double> peak_ = 0;
  std::jthread watcher_;
};

/// "28 passed, 2 inconclusive"
std::string tally(const std::vector<Result>& results);

/// "0.91 / 0.02 / 0.09 / 0.11 / 0.30": the mean seconds of compiling, starting, cases, hazards and
/// timing.
std::string mean_stage_seconds(const std::vector<Result>& results);

/// Such files take ten times as long to compile.
bool uses_cub_or_thrust(const std::string& text);

/// Starts a Markdown table.
void print_header(const std::vector<std::string>& columns);

}  // namespace clinic
