#pragma once

#include <deque>
#include <optional>

#include "check/baseline_worker.h"
#include "check/sanitizers.h"

namespace clinic {

/// What the gradings of a batch share on one GPU.
struct SharedCard {
  BaselineWorker baseline;  ///< Times the course's kernels, where the lesson allows.
  std::optional<CardMemory> scarce_memory{};  ///< If their workers do not all fit at once.
};

/// All the processes that one grading has on a GPU. They take longer to start than to use, so they
/// start together, and before the kernel is needed. Where memory is scarce, each is on the GPU only
/// while it works, and a new worker is timed.
class GpuSession {
 public:
  /// Starts none yet.
  /// @param shared null outside a batch
  GpuSession(const GradingHost& host, const CompiledLesson& lesson, CasesJob job,
             SharedCard* shared);
  GpuSession(const GpuSession&) = delete;
  GpuSession& operator=(const GpuSession&) = delete;
  /// Waits until nobody is timing, since a worker that ends disturbs the GPU.
  ~GpuSession();

  /// Starts the judge's processes, unless they are there. They do not use the GPU yet.
  void start();
  /// The same for the sanitizers.
  /// @param every_sanitizer if not, only memcheck
  void start_sanitizers(bool every_sanitizer);
  /// Lets all of them use it if they fit, and ends any sanitizer that is not wanted. Hold a GPU
  /// lock.
  void open(bool every_sanitizer);

  /// A later call has a new worker.
  CasesReport run_cases(const fs::path& module);
  /// Frees the memory of the workers that wait for later stages, which then start others.
  /// @return false in a batch, where nothing is done: the job is graded again alone
  bool end_idle_workers();
  /// Throws unless the baseline runs in a new worker.
  void expect_baseline_to_run();
  std::optional<std::string> locate_fault(const fs::path& module, const Source& source);
  /// Runs the sanitizers side by side, and ends their workers.
  std::vector<SanitizerVerdict> sanitize(const fs::path& module, const Source& source,
                                         bool every_sanitizer);
  /// After the cases, starts any processes that the timing lacks. They do not use the GPU yet.
  void prepare_timing();
  /// For the module that has just passed its cases. Hold the exclusive lock.
  TimingReport time(const fs::path& module, const Scoring& scoring);

  [[nodiscard]] const GradingHost& host() const { return *host_; }

 private:
  CasesReport run_judge(const CasesJob& job, const fs::path& module);
  void end_timed_workers();

  const GradingHost* host_;
  const CompiledLesson* lesson_;
  CasesJob job_;
  SharedCard* shared_;
  CardMemory* scarce_memory_;
  std::optional<BaselineWorker> own_baseline_;
  std::optional<JudgeProcess> judge_;
  bool has_run_cases_ = false;
  bool has_prepared_timing_ = false;
  std::deque<SanitizerRun> sanitizers_;  ///< In the order of SanitizerTool.
};

}  // namespace clinic
