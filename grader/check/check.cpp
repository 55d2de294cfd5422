#include "check/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "check/gpu_turn.h"
#include "check/judge_process.h"
#include "check/sanitizers.h"
#include "check/simulation.h"
#include "check/timing_stage.h"
#include "compile/diagnostics.h"
#include "support/hash.h"
#include "support/text.h"

namespace clinic {
namespace {

/// One submission's way through the stages. Each returns false once it has settled the result.
class Grading {
 public:
  Grading(const Station& station, const Lesson& lesson, const CheckOptions& options, Result& result)
      : station_(&station), lesson_(&lesson), options_(&options), result_(&result) {}

  void run(const Source& source) {
    if (!station_->card || options_->simulate == Simulate::always) {
      if (!compile(source)) return;
      if (options_->simulate != Simulate::never) return simulate();
      fail({Status::not_timed,
            "Your kernel compiles, but it was not run or timed: " + station_->why_no_card});
      return;
    }
    if (options_->last_stage != Stage::compiling) timing_.emplace(*station_, *lesson_, *options_);
    if (!compile(source) || !goes_past(Stage::compiling) || !run_cases()) return;
    result_->found_right = FoundRight::by_gpu;
    if (goes_past(Stage::testing) && sanitize() && goes_past(Stage::sanitizing))
      timing_->run(*judge_, turn_, *result_);
  }

 private:
  bool goes_past(Stage stage) {
    return options_->last_stage != stage || fail({Status::not_timed, "It was not to be timed."});
  }
  bool fail(Failure failure) {
    failure.message = replace_all(failure.message, " in " + lesson_->file_name() + ":",
                                  " in " + result_->provenance.file + ":");
    result_->fail(failure);
    return false;
  }

  bool compile(const Source& source) {
    options_->on_stage("compiling");
    const Compiled compiled = station_->compiler().compile(source);
    const std::string told =
        retell_diagnostics(compiled.diagnostics, source, result_->provenance.file);
    if (compiled.module) {
      module_ = *compiled.module;
      threads_cooperate_ = compiled.threads_cooperate;
      result_->warnings = told;
      return true;
    }
    if (compiled.refusal == Refusal::machine)
      return fail({Status::grader_error, compiled.diagnostics});
    // A broken lesson.h fails a compile too, but then the baseline's as well.
    const Compiled control =
        station_->compiler().compile(source_for(*lesson_, read_file(lesson_->baseline())));
    if (control.module) {
      return fail({Status::compile_error, told,
                   compiled.refusal == Refusal::limit ? Cause::out_of_resources : Cause::unknown});
    }
    return fail({Status::grader_error,
                 "The lesson's own baseline does not compile here:\n" + control.diagnostics});
  }

  bool run_cases() {
    job_ = job_for(*station_, *lesson_, module_, timing_->baseline(), options_->seed);
    job_.zero_outputs = options_->zero_outputs;
    job_.hurried = options_->wave != nullptr;
    job_.borrows = options_->wave != nullptr && options_->wave->shared_worker != nullptr;
    const fs::path judge = station_->installation.judge_for(*lesson_);
    options_->on_stage("waiting for the GPU");
    turn_ = await_turn(job_.card, FileLock::Mode::shared);
    options_->on_stage("testing");
    judge_ = std::make_unique<JudgeProcess>(judge, job_);

    CasesReport report = judge_->cases_report();
    result_->cases = report.cases;
    result_->output = report.output;
    if (!report.failure) return true;
    if (report.failure->status == Status::runtime_error) explain_crash(*report.failure);
    return fail(*report.failure);
  }

  CasesReport simulate_cases() {
    options_->on_stage("simulating");
    return Simulation(*station_, *lesson_, module_, options_->seed)
        .run_cases(options_->zero_outputs);
  }

  void simulate() {
    result_->simulated = true;
    result_->provenance.gpu = result_->provenance.driver = "";
    CasesReport report = simulate_cases();
    result_->cases = report.cases;
    result_->output = report.output;
    const std::string untimed = station_->card
                                    ? "Only a GPU gives a time and points."
                                    : "A time and points need a GPU, and " + station_->why_no_card;
    if (report.failure) {
      if (report.failure->status == Status::not_timed)
        report.failure->message =
            "Your kernel compiles, but it could not be tested: " + report.failure->message;
      fail(*report.failure);
      return;
    }
    if (report.cases.passed > 0) {
      result_->found_right = FoundRight::by_simulator;
      result_->sanitizers = SanitizerState::clean;
      result_->sanitizer_tools = {SanitizerTool::simulator};
    }
    fail({Status::not_timed,
          (report.cases.passed > 0
               ? "Your kernel is right in the cases that the simulator ran. "
               : "Your kernel compiles, but no case is small enough to simulate. ") +
              untimed});
    if (!report.left_out.empty())
      result_->notes.push_back(fmt::format("These sizes and cases are too large to simulate: {}.",
                                           fmt::join(report.left_out, ", ")));
  }

  /// Stands in for the sanitizers. The GPU has judged the answers, so only hazards count.
  bool sanitize_by_simulation(const std::string& why) {
    CasesReport report;
    try {
      report = simulate_cases();
    } catch (const std::runtime_error&) {
      return true;  // Races stay unchecked, as the result says.
    }
    if (report.failure ? !is_hazard(report.failure->cause) : report.cases.passed == 0) return true;
    result_->sanitizer_tools = {SanitizerTool::simulator};
    result_->sanitizers = report.failure ? SanitizerState::failed : SanitizerState::clean;
    result_->notes = {fmt::format("The simulator looked for races and bad accesses: {}.", why)};
    return !report.failure || fail(*report.failure);
  }

  /// Adds what CUDA's own words leave out.
  void explain_crash(Failure& failure) {
    if (failure.cause == Cause::launch_refused)
      failure.message += "\nA launch needs at least one block, and from 1 to 1024 threads in each.";
    if (failure.cause != Cause::kernel_fault) return;
    if (const auto where = locate_bad_access(*station_, *lesson_, job_))
      failure.message += "\n" + *where;
  }

  bool sanitize() {
    options_->on_stage("looking for races and bad accesses");

    const SanitizerVerdict verdict =
        run_sanitizers(*station_, *lesson_, job_, threads_cooperate_ || options_->every_sanitizer);
    result_->sanitizer_tools = verdict.tools;
    if (verdict.failure) {
      result_->sanitizers = SanitizerState::failed;
      return fail(*verdict.failure);
    }
    result_->sanitizers =
        verdict.why_unavailable.empty() ? SanitizerState::clean : SanitizerState::unavailable;
    if (!verdict.why_unavailable.empty()) {
      result_->sanitizer_problem = verdict.why_unavailable;
      result_->notes.push_back(fmt::format("Races are unchecked: {}.", verdict.why_unavailable));
      if (options_->simulate != Simulate::never)
        return sanitize_by_simulation(verdict.why_unavailable);
    }
    return true;
  }

  const Station* station_;
  const Lesson* lesson_;
  const CheckOptions* options_;
  Result* result_;

  fs::path module_;
  bool threads_cooperate_ = true;
  CasesJob job_;
  std::optional<TimingStage> timing_;
  FileLock turn_;  // Before the processes, so that it is held until they are gone.
  std::unique_ptr<JudgeProcess> judge_;
};

}  // namespace

Submission Submission::from_file(const fs::path& file) {
  Submission submission;
  submission.shown_path = clinic::shown_path(file);
  // A byte past the limit is enough for the compiler to refuse it.
  if (fs::is_regular_file(file)) submission.text = read_file(file, Source::kLongestBytes + 1);
  return submission;
}

std::uint64_t CheckOptions::fresh_seed() { return std::random_device()(); }

Result blank_result(const Lesson& lesson, const Submission& submission, std::uint64_t seed) {
  Result result;
  result.lesson = lesson.id;
  result.points = lesson.points;
  result.provenance.file = submission.shown_path;
  result.provenance.source_hash = submission.text ? sha256(*submission.text) : "";
  result.provenance.lesson_hash = lesson.hash();
  result.provenance.seed = seed;
  result.provenance.grader_version = grader_version();
  return result;
}

Result check(const Station& station, const Lesson& lesson, const Submission& submission,
             const CheckOptions& options) {
  Result result = blank_result(lesson, submission, options.seed);
  result.provenance.toolkit =
      fmt::format("nvcc {}, {}", station.facts.version, station.facts.host_compiler);
  result.provenance.sandbox = station.sandbox.level();
  if (station.card) {
    result.provenance.gpu = station.card->name;
    result.provenance.driver = station.card->driver;
  }
  if (!submission.text) {
    result.fail({Status::missing, fmt::format("{} is missing. To start again, copy {} to it.",
                                              submission.shown_path, lesson.baseline().string())});
    return result;
  }
  try {
    Grading(station, lesson, options, result).run(source_for(lesson, *submission.text));
  } catch (const std::exception& error) {
    result.fail({Status::grader_error, error.what()});
  }
  return result;
}

}  // namespace clinic
