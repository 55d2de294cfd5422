#include "judge/cases.h"

#include <fmt/format.h>

#include "judge/lesson_test.h"
#include "protocol/remote_device.h"
#include "support/hash.h"

namespace clinic {
namespace {

constexpr const char* kFacts = "Facts.*";
constexpr double kCaseSeconds = 10;
constexpr double kSanitizedCaseSeconds = 60;
constexpr double kSimulatedCaseSeconds = 30;
constexpr double kHurriedCaseSeconds = 2;

double case_seconds(const CasesJob& job) {
  if (job.simulated) return kSimulatedCaseSeconds;
  if (job.sanitized) return kSanitizedCaseSeconds;
  return job.hurried ? kHurriedCaseSeconds : kCaseSeconds;
}

// GoogleTest builds fixtures and parameters itself, so they can only be reached through globals.
std::uint64_t run_seed = 0;
Trial* running_trial = nullptr;

/// Makes the lesson's own assertions the running trial's failures.
class AssertionListener final : public testing::EmptyTestEventListener {
 public:
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed() || running_trial == nullptr || running_trial->too_large()) return;
    // An exception has no file. Any but TrialStopped, which is recorded by now, is our own fault.
    running_trial->record(
        {part.file_name() != nullptr ? Status::wrong_answer : Status::grader_error,
         part.summary()});
  }
};

std::string label_of(const testing::TestInfo& test) {
  const std::string name = test.name();
  if (test.value_param() == nullptr) return "In the case " + name;
  return fmt::format("At size {}", test.value_param());
}

/// Gives each test its trial, and keeps the count.
class CaseListener final : public testing::EmptyTestEventListener {
 public:
  CaseListener(Subject& subject, CasesReport& report, bool stop_at_crash)
      : subject_(&subject), report_(&report), stop_at_crash_(stop_at_crash) {}

  void OnTestStart(const testing::TestInfo& test) override {
    if (stopped_) return;
    const CasesJob& job = subject_->job();
    // Seeded by name, so that a case has the same data whichever others run.
    const std::string name = fmt::format("{}.{}", test.test_suite_name(), test.name());
    const std::uint64_t salt = std::stoull(sha256(name).substr(0, 15), nullptr, 16);
    running_trial =
        &trial_.emplace(subject_->bench(), Conditions{.seed = random_bits(job.seed, salt),
                                                      .sanitized = job.sanitized,
                                                      .simulated = job.simulated,
                                                      .zero_outputs = job.zero_outputs,
                                                      .solve_seconds = case_seconds(job),
                                                      .only_launch = subject_->only_launch()});
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    running_trial = nullptr;
    if (!trial_) return;
    trial_->finish();
    const std::optional<Failure> failure = trial_->failure();
    const bool skipped = trial_->too_large() || test.result()->Skipped();
    const std::size_t bytes = trial_->total_bytes();
    if (trial_->too_large())
      report_->left_out.emplace_back(test.value_param() != nullptr ? test.value_param()
                                                                   : test.name());
    trial_.reset();
    if (!failure) {
      if (!skipped) ++report_->cases.passed;
      return;
    }
    if (failure->status == Status::not_timed) {
      if (!report_->failure) report_->failure = failure;
      stopped_ = true;
      return;
    }
    ++report_->cases.failed;
    // The smallest failing case is the easiest to think through.
    if (!report_->failure || bytes < smallest_failing_bytes_) {
      smallest_failing_bytes_ = bytes;
      report_->failure = {failure->status, label_of(test) + ": " + failure->message,
                          failure->cause};
    }
    if (failure->status == Status::wrong_answer && failure->cause == Cause::unknown) return;
    stopped_ = stop_at_crash_;
    if (!stopped_) subject_->discard();
  }

 private:
  Subject* subject_;
  CasesReport* report_;
  bool stop_at_crash_;
  bool stopped_ = false;
  std::size_t smallest_failing_bytes_ = 0;
  std::optional<Trial> trial_;
};

class FullSizeTest : public LessonTest {
 public:
  explicit FullSizeTest(Benchmark benchmark) : benchmark_(std::move(benchmark)) {}

 private:
  void TestBody() override { benchmark_.problem(gpu, benchmark_.size); }

  Benchmark benchmark_;
};

CasesReport run_cases(Subject& subject, bool stop_at_crash) {
  CasesReport report;
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  std::string& filter = testing::GTEST_FLAG(filter);
  filter += (filter.find('-') == std::string::npos ? "-" : ":") + std::string(kFacts);
  CaseListener listener(subject, report, stop_at_crash);
  tests.listeners().Append(&listener);
  [[maybe_unused]] const int any_failed = tests.Run();  // The listener has heard more than that.
  tests.listeners().Release(&listener);
  report.cases.total = tests.test_to_run_count();
  if (!report.failure && report.cases.passed == 0 && !subject.job().simulated) {
    report.failure = {Status::grader_error, "The lesson has no test case that can run here."};
  }
  return report;
}

}  // namespace

Subject::Subject(CasesJob job) : job_(std::move(job)) { start(); }

void Subject::start() {
  bench_ = std::make_unique<Workbench>(
      job_.worker, OpenOptions{!job_.sanitized && !job_.profiled, job_.heap_bytes, job_.profiled});
}

void Subject::load() {
  bench_->device().set_time_limit(kCaseSeconds);  // Static constructors are learner code.
  bench_->load(job_.module);
}

Workbench& Subject::bench() {
  if (!bench_) {
    start();
    load();
  }
  return *bench_;
}

std::optional<LaunchShape> Subject::only_launch() const {
  if (!job_.launch_rule) return std::nullopt;
  return LaunchShape{job_.launch_rule->blocks_per_multiprocessor * job_.card.multiprocessors,
                     job_.launch_rule->threads_per_block};
}

Trial& current_trial() {
  if (running_trial == nullptr) throw TrialStopped("an earlier case has ended the run");
  return *running_trial;
}

std::vector<std::size_t> edge_sizes(std::size_t largest) {
  std::vector<std::size_t> sizes{0, 1, 31, 33, 255, 257, 1023, 1024, 1025, 4099};
  const auto draw = [&](std::size_t low, std::size_t high) {
    sizes.push_back(low + (random_bits(run_seed, sizes.size()) % (high - low + 1)));
  };
  draw(2, 1000);
  draw(8200, 12000);  // More than one block of 256 threads with 32 elements each.
  std::erase_if(sizes, [&](std::size_t size) { return size > largest; });
  draw(largest / 32, largest / 8);
  draw(largest / 2, largest);
  return sizes;
}

void initialise_cases(int argc, char** argv, std::uint64_t seed) {
  run_seed = seed;
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new AssertionListener);
}

CasesReport judge_cases(Subject& subject) {
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  return run_cases(subject, true);
}

int print_cases(Subject& subject, const Benchmark& benchmark) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory
  testing::RegisterTest("Benchmark", "FullSize", nullptr, nullptr, __FILE__, __LINE__,
                        [benchmark] { return new FullSizeTest(benchmark); });
  const CasesReport report = run_cases(subject, false);
  if (report.failure) fmt::print("First failure: {}\n", report.failure->message);
  return report.failure ? 1 : 0;
}

int print_facts() {
  testing::GTEST_FLAG(filter) = kFacts;
  return RUN_ALL_TESTS();
}

void run_problem(Trial& trial, const std::function<void(Gpu&)>& problem) {
  running_trial = &trial;
  try {
    Gpu gpu(trial);
    problem(gpu);
  } catch (const std::exception& error) {
    trial.record({Status::grader_error, error.what()});
  }
  running_trial = nullptr;
  trial.finish();
}

}  // namespace clinic
