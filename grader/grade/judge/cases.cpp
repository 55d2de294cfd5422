#include "judge/cases.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/compiler.h"
#include "judge/lesson_test.h"
#include "support/files.h"
#include "support/hash.h"

namespace clinic {
namespace {

constexpr const char* kFacts = "Facts.*";
constexpr double kSanitizedCaseSeconds = 60;
constexpr double kSimulatedCaseSeconds = 30;
/// A profiler replays each kernel dozens of times.
constexpr double kProfiledSeconds = 120;

// A second opinion is bounded by the cases' size, which is the same on every run. These limits are
// for very slow kernels. Once half of the total is spent, only the smallest cases are run.
constexpr double kSecondOpinionCallSeconds = 2;
constexpr double kSecondOpinionTotalSeconds = 5;

bool is_second_opinion(CasesMode mode) {
  return mode == CasesMode::hazards || mode == CasesMode::sampled;
}

std::optional<std::size_t> largest_case_bytes(const CasesJob& job) {
  if (job.largest_bytes || job.mode == CasesMode::full) return job.largest_bytes;
  return is_on_simulator(job.mode) ? kLargestSimulatedBytes : kLargestSanitizedBytes;
}

// GoogleTest builds fixtures and parameters itself, so they can only be reached through globals.
std::uint64_t run_seed = 0;
ProblemRun* running_problem = nullptr;

/// Makes the lesson's own assertions the running ProblemRun's failures.
class AssertionListener final : public testing::EmptyTestEventListener {
 public:
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed() || running_problem == nullptr || running_problem->too_large()) return;
    // An exception has no file. Any but ProblemStopped, which is recorded by now, is our own fault.
    running_problem->record(
        {part.file_name() != nullptr ? Status::wrong_answer : Status::grader_error,
         part.summary()});
  }
};

std::string label_of(const testing::TestInfo& test) {
  const std::string name = test.name();
  if (test.value_param() == nullptr) return "In the case " + name;
  return fmt::format("At size {}", test.value_param());
}

bool is_private(const testing::TestInfo& test, const CasesJob& job) {
  if (fs::path(test.file()).parent_path().string().ends_with("private/tests")) return true;
  const std::string suite = test.test_suite_name();
  const std::string prefix =
      suite.substr(0, suite.find('/') == std::string::npos ? 0 : suite.find('/'));
  return test.value_param() != nullptr && std::ranges::count(job.private_prefixes, prefix) > 0;
}

/// Gives each test its ProblemRun, and keeps the count.
class CaseListener final : public testing::EmptyTestEventListener {
 public:
  CaseListener(ModuleUnderTest& tested, CasesReport& report, bool stop_at_crash)
      : tested_(&tested),
        report_(&report),
        stop_at_crash_(stop_at_crash),
        largest_bytes_(largest_case_bytes(tested.job())) {}

  void OnTestStart(const testing::TestInfo& test) override {
    if (stopped_) return;
    const CasesJob& job = tested_->job();
    if (is_private(test, job)) {
      has_seen_private_case_ = true;
    } else {
      forget_private_cases();
    }
    // Seeded by name, so that a case has the same data whichever others run.
    const std::string name = fmt::format("{}.{}", test.test_suite_name(), test.name());
    const std::uint64_t salt = std::stoull(sha256(name).substr(0, 15), nullptr, 16);
    running_problem = &run_.emplace(
        tested_->worker(), Conditions{.seed = random_bits(job.seed, salt),
                                      .sanitized = job.mode != CasesMode::full,
                                      .simulated = is_on_simulator(job.mode),
                                      .zero_outputs = job.zero_outputs,
                                      .solve_seconds = solve_seconds(job),
                                      .only_launch = tested_->only_launch(),
                                      .refused_library_kernels = job.refused_library_kernels,
                                      .largest_bytes = largest_bytes_});
    since_start_ = {};
  }

  void OnTestProgramEnd(const testing::UnitTest&) override {
    if (tested_->job().mode == CasesMode::full) forget_private_cases();  // The timing follows.
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    running_problem = nullptr;
    if (!run_) return;
    run_->finish();
    std::optional<Failure> failure = run_->failure();
    const bool skipped = run_->too_large() || test.result()->Skipped();
    const std::size_t bytes = run_->total_bytes();
    if (run_->too_large())
      report_->left_out.emplace_back(test.value_param() != nullptr ? test.value_param()
                                                                   : test.name());
    run_.reset();
    if (!failure && !skipped) ++report_->cases.passed;
    if (failure && failure->status != Status::not_timed)
      failure->message = label_of(test) + ": " + failure->message;
    if (failure && has_seen_private_case_) hide_private_data(test, *failure);

    if (tested_->job().mode == CasesMode::hazards) {
      if (failure) take_in_second_opinion(*failure, bytes);
      spend(since_start_.seconds());
    } else if (failure) {
      take(*failure, bytes);
    }
  }

 private:
  static bool is_wrong_value(const Failure& failure) {
    return failure.status == Status::wrong_answer && failure.cause == Cause::unknown;
  }

  /// A new worker, so that a kernel cannot keep a private case's data and show it in a later
  /// failure. Under a sanitizer the worker stays, since a new one would start its log afresh.
  void forget_private_cases() {
    if (!has_seen_private_case_ || stopped_ || tested_->job().mode == CasesMode::sanitized) return;
    tested_->discard();
    has_seen_private_case_ = false;
  }

  void hide_private_data(const testing::TestInfo& test, Failure& failure) const {
    const CasesJob& job = tested_->job();
    if (is_private(test, job)) failure.private_case = test.name();
    // What a second look finds is quoted in other messages, where it could not be taken out again.
    if (job.mode == CasesMode::hazards ||
        (job.mode == CasesMode::sanitized && !job.worker.attached))
      failure.message = fmt::format("It fails in the case {}.", test.name());
  }

  void take(const Failure& failure, std::size_t bytes) {
    if (failure.status == Status::not_timed) {
      if (!report_->failure) report_->failure = failure;
      stopped_ = true;
      return;
    }
    ++report_->cases.failed;
    // The smallest failing case is the easiest to think through.
    if (!report_->failure || bytes < report_->failing_bytes) {
      report_->failing_bytes = bytes;
      report_->failure = failure;
    }
    if (is_wrong_value(failure)) return;
    stopped_ = stop_at_crash_;
    if (!stopped_) tested_->discard();
  }

  /// Keeps a hazard, or else the first failure. Later cases may still show a hazard.
  void take_in_second_opinion(const Failure& failure, std::size_t bytes) {
    if (!report_->failure || is_hazard(failure.cause) || failure.cause == Cause::suspended)
      report_->failure = failure;
    if (is_wrong_value(failure)) return;
    stopped_ = failure.cause != Cause::out_of_time;
    if (stopped_) return;
    largest_bytes_ = bytes / 2;
    tested_->discard();
  }

  void spend(double seconds) {
    // Any longer, and we were suspended.
    spent_seconds_ += std::min(seconds, kSecondOpinionCallSeconds);
    if (spent_seconds_ > kSecondOpinionTotalSeconds / 2 && !tested_->job().largest_bytes)
      largest_bytes_ = std::min(largest_bytes_.value(), kLargestSanitizedBytes);
    if (stopped_ || spent_seconds_ <= kSecondOpinionTotalSeconds) return;
    stopped_ = true;
    if (!report_->failure)
      report_->failure = {Status::not_timed, "It ran out of time.", Cause::out_of_time};
  }

  ModuleUnderTest* tested_;
  CasesReport* report_;
  bool stop_at_crash_;
  std::optional<std::size_t> largest_bytes_;
  bool stopped_ = false;
  bool has_seen_private_case_ = false;
  Stopwatch since_start_;
  double spent_seconds_ = 0;
  std::optional<ProblemRun> run_;
};

class FullSizeTest : public LessonTest {
 public:
  explicit FullSizeTest(Benchmark benchmark) : benchmark_(std::move(benchmark)) {}

 private:
  void TestBody() override { benchmark_.problem(gpu, benchmark_.size); }

  Benchmark benchmark_;
};

CasesReport run_cases(ModuleUnderTest& tested, bool stop_at_crash) {
  CasesReport report;
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  std::string& filter = testing::GTEST_FLAG(filter);
  filter += (filter.find('-') == std::string::npos ? "-" : ":") + std::string(kFacts);
  CaseListener listener(tested, report, stop_at_crash);
  tests.listeners().Append(&listener);
  [[maybe_unused]] const int any_failed = tests.Run();  // The listener has heard more than that.
  tests.listeners().Release(&listener);
  report.cases.total = tests.test_to_run_count();
  if (!report.failure && report.cases.passed == 0 && !is_on_simulator(tested.job().mode)) {
    report.failure = {Status::grader_error, "The lesson has no test case that can run here."};
  }
  return report;
}

}  // namespace

double solve_seconds(const CasesJob& job) {
  // The simulator gives up sooner, so on it these are for host code that hangs.
  if (is_second_opinion(job.mode)) return kSecondOpinionTotalSeconds;
  if (job.mode == CasesMode::simulated) return kSimulatedCaseSeconds;
  if (job.mode == CasesMode::sanitized) return kSanitizedCaseSeconds;
  const bool is_slowed = job.mode == CasesMode::profiled || is_counted(job.mode);
  return is_slowed ? kProfiledSeconds : job.case_seconds;
}

ModuleUnderTest::ModuleUnderTest(CasesJob job)
    : job_(std::move(job)), unopened_(std::make_unique<RemoteDevice>(job_.worker)) {
  unopened_->describe();  // Loads the driver, which takes longer than opening.
}

void ModuleUnderTest::open() {
  OpenOptions options{.trace = is_timed_next(job_.mode) || job_.mode == CasesMode::traced,
                      .heap_bytes = job_.heap_bytes,
                      .drop_stacks = job_.drop_stacks,
                      .count = is_counted(job_.mode),
                      .count_whole = job_.mode == CasesMode::counted_whole,
                      .sample = job_.mode == CasesMode::sampled,
                      .keep_activities = job_.mode == CasesMode::traced};
  if (is_second_opinion(job_.mode)) options.call_seconds = kSecondOpinionCallSeconds;
  if (!unopened_) unopened_ = std::make_unique<RemoteDevice>(job_.worker);
  const Session session = unopened_->open(options);
  worker_ = std::make_unique<WorkerSession>(std::move(unopened_), WorkerSession::State{session});
}

void ModuleUnderTest::load(const std::string& module_file) {
  module_file_ = module_file;
  std::string image = read_file(module_file);
  if (is_on_simulator(job_.mode)) image += '\0' + read_file(ptx_beside(module_file));
  worker_->device().set_time_limit(kCaseSeconds);  // Static constructors are learner code.
  worker_->device().load(std::as_bytes(std::span(image)));
}

void ModuleUnderTest::discard() {
  if (worker_) earlier_output_ = output();
  worker_.reset();
}

std::string ModuleUnderTest::output() {
  const std::string text = earlier_output_ + worker().device().process().output();
  return text.substr(0, 2 * job_.worker.limits.output_bytes);
}

WorkerSession& ModuleUnderTest::worker() {
  if (!worker_) {
    open();
    load(module_file_);
  }
  return *worker_;
}

std::optional<LaunchShape> ModuleUnderTest::only_launch() const {
  if (!job_.launch_rule) return std::nullopt;
  return LaunchShape{job_.launch_rule->blocks_per_multiprocessor * job_.card.multiprocessors,
                     job_.launch_rule->threads_per_block};
}

ProblemRun& current_problem_run() {
  if (running_problem == nullptr) throw ProblemStopped("an earlier case has ended the run");
  return *running_problem;
}

std::vector<std::size_t> edge_sizes(std::size_t largest) {
  std::vector<std::size_t> sizes{0, 1, 31, 33, 255, 257, 1023, 1024, 1025, 4099};
  const auto draw = [&](std::size_t low, std::size_t high) {
    sizes.push_back(low + (random_bits(run_seed, sizes.size()) % (high - low + 1)));
  };
  draw(2, 1000);
  // It may be the simulator's largest. After a block of 8192 elements, it leaves the second block
  // more than one for each of 1024 threads, so that a wrong stride shows.
  draw(8192 + 1025, 12000);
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

CasesReport judge_cases(ModuleUnderTest& tested) {
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  return run_cases(tested, true);
}

int print_cases(ModuleUnderTest& tested, const Benchmark& benchmark) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory
  testing::RegisterTest("Benchmark", "FullSize", nullptr, nullptr, __FILE__, __LINE__,
                        [benchmark] { return new FullSizeTest(benchmark); });
  const CasesReport report = run_cases(tested, false);
  if (report.failure) fmt::print("First failure: {}\n", report.failure->message);
  return report.failure ? 1 : 0;
}

int print_facts() {
  testing::GTEST_FLAG(filter) = kFacts;
  return RUN_ALL_TESTS();
}

void run_problem(ProblemRun& run, const std::function<void(Gpu&)>& problem) {
  running_problem = &run;
  try {
    Gpu gpu(run);
    problem(gpu);
  } catch (const std::exception& error) {
    run.record({Status::grader_error, error.what()});
  }
  running_problem = nullptr;
  run.finish();
}

}  // namespace clinic
