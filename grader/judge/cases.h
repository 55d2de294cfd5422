#pragma once

#include <memory>

#include "judge/benchmark.h"
#include "judge/conversation.h"
#include "judge/trial.h"

namespace clinic {

/// The worker that holds the module under test. It is replaced after a crash or a hang.
class Subject {
 public:
  /// Starts the worker.
  explicit Subject(Setup setup);

  void load(std::string module);
  /// Ends the worker; the next use starts another.
  void discard() { bench_.reset(); }
  Workbench& bench();
  [[nodiscard]] const Setup& setup() const { return setup_; }

 private:
  Setup setup_;
  std::string module_;
  std::unique_ptr<Workbench> bench_;
};

/// Starts GoogleTest, which then fixes the sizes that are drawn from the seed.
void initialise_cases(int argc, char** argv, std::uint64_t seed);

/// For the grader: prints nothing, and stops at the first failure that is not a wrong answer.
CasesReport judge_cases(Subject& subject);

/// For people and ctest: every case, the benchmark's size too, with GoogleTest's usual output.
int print_cases(Subject& subject, const Benchmark& benchmark);

/// Puts a problem to a trial outside any test, with its assertions counting as they do in one.
void run_problem(Trial& trial, const std::function<void(Gpu&)>& problem);

}  // namespace clinic
