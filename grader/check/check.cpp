#include "check/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <random>

#include "check/gpu_turn.h"
#include "check/judge_process.h"
#include "check/sanitizers.h"
#include "check/shared_worker.h"
#include "check/simulation.h"
#include "compile/diagnostics.h"
#include "score/score.h"
#include "score/verdict.h"
#include "support/hash.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kSimulator = "simulator";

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
    if (options_->last_stage != Stage::compiling) compile_peers_meanwhile();
    if (compile(source) && goes_past(Stage::compiling) && run_cases() &&
        goes_past(Stage::testing) && sanitize())
      time();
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

  std::shared_future<fs::path> compile_meanwhile(const fs::path& file) {
    return std::async(std::launch::async,
                      [this, file] { return trusted_module(*station_, *lesson_, file); });
  }

  [[nodiscard]] const Calibration* calibration_of_wave() const {
    return options_->wave != nullptr ? options_->wave->calibration : nullptr;
  }

  void compile_peers_meanwhile() {
    baseline_ = compile_meanwhile(lesson_->baseline());
    if (calibration_of_wave() != nullptr) return;
    for (const auto& [name, file] : {std::pair{Timing::kPlainCure, lesson_->plain_cure()},
                                     std::pair{Timing::kReference, lesson_->reference()}}) {
      if (fs::exists(file)) peers_[name] = compile_meanwhile(file);
    }
  }

  void take_turn(FileLock::Mode mode, const std::string& purpose) {
    options_->on_stage("waiting for the GPU");
    turn_ = {};
    turn_ = await_turn(job_.card, mode);
    options_->on_stage(purpose);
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
    // A full disk or a broken toolkit fails a compile too, but then the baseline's as well.
    const Source baseline = source_for(*lesson_, read_file(lesson_->baseline()));
    const bool points_at_a_line = compiled.diagnostics.find(source.name + "(") != std::string::npos;
    const Compiled control = points_at_a_line ? station_->compiler().compile(baseline)
                                              : station_->compiler().compile_afresh(baseline);
    if (control.module) return fail({Status::compile_error, told});
    return fail({Status::grader_error,
                 "The lesson's own baseline does not compile here:\n" + control.diagnostics});
  }

  bool run_cases() {
    job_ = job_for(*station_, *lesson_, module_, baseline_.get(), options_->seed);
    job_.zero_outputs = options_->zero_outputs;
    job_.hurried = options_->wave != nullptr;
    job_.borrows = options_->wave != nullptr && options_->wave->shared_worker != nullptr;
    const fs::path judge = station_->installation.judge_for(*lesson_);
    take_turn(FileLock::Mode::shared, "testing");
    judge_ = std::make_unique<JudgeProcess>(judge, job_);

    CasesReport report = judge_->cases_report();
    result_->cases = report.cases;
    result_->output = report.output;
    if (!report.failure) return true;
    if (report.failure->status == Status::runtime_error) explain_crash(report.failure->message);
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
      explain_refusal(report.failure->message);
      if (report.failure->status == Status::not_timed)
        report.failure->message =
            "Your kernel compiles, but it could not be tested: " + report.failure->message;
      fail(*report.failure);
      return;
    }
    if (report.cases.passed > 0) {
      result_->sanitizers = "clean";
      result_->sanitizer_tools = {kSimulator};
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
    if (report.failure ? !report.is_hazard : report.cases.passed == 0) return true;
    result_->sanitizer_tools = {kSimulator};
    result_->sanitizers = report.failure ? "failed" : "clean";
    result_->notes = {fmt::format("The simulator looked for races and bad accesses: {}.", why)};
    return !report.failure || fail(*report.failure);
  }

  /// Adds what CUDA's own words leave out.
  static void explain_refusal(std::string& message) {
    const auto mentions = [&](const char* text) { return message.find(text) != std::string::npos; };
    if (mentions("a launch or CUDA call failed") && mentions("cudaErrorInvalid")) {
      message += "\nA launch needs at least one block, and from 1 to 1024 threads in each.";
    }
  }

  void explain_crash(std::string& message) {
    explain_refusal(message);
    if (message.find("a kernel failed") == std::string::npos) return;
    if (const auto where = locate_bad_access(*station_, *lesson_, job_)) message += "\n" + *where;
  }

  bool sanitize() {
    options_->on_stage("looking for races and bad accesses");

    const SanitizerVerdict verdict =
        run_sanitizers(*station_, *lesson_, job_, threads_cooperate_ || options_->every_sanitizer);
    result_->sanitizer_tools = verdict.tools;
    if (verdict.failure) {
      result_->sanitizers = "failed";
      return fail(*verdict.failure);
    }
    result_->sanitizers = verdict.why_unavailable.empty() ? "clean" : "unavailable";
    if (!verdict.why_unavailable.empty()) {
      result_->notes.push_back(fmt::format("Races are unchecked: {}.", verdict.why_unavailable));
      if (options_->simulate != Simulate::never)
        return sanitize_by_simulation(verdict.why_unavailable);
    }
    return true;
  }

  TimingReport time_in_wave(const PlaceInWave& wave, const TimingJob& job) {
    wave.before_timing();
    TimingReport report = job_.borrows ? wave.shared_worker->time(*judge_, job) : judge_->time(job);
    if (!report.failure) {
      turn_ = {};
      wave.before_closing();
      turn_ = await_turn(job_.card, FileLock::Mode::shared);
    }
    return report;
  }

  void time() {
    TimingJob job{.peers = {}, .threshold = lesson_->threshold};
    for (const auto& [name, module] : peers_) job.peers[name] = module.get();
    std::optional<Calibration> calibration;
    if (calibration_of_wave() != nullptr) {
      calibration = *calibration_of_wave();
    } else if (!peers_.contains(Timing::kPlainCure)) {
      calibration = Calibration::find(*lesson_, job_.card.name);
    }
    if (calibration) {
      job.threshold = target_for(job.threshold, calibration->speedups.at(Timing::kPlainCure));
    }
    take_turn(FileLock::Mode::exclusive, "timing");
    TimingReport report =
        options_->wave != nullptr ? time_in_wave(*options_->wave, job) : judge_->time(job);
    if (report.failure) {
      fail(*report.failure);
    } else {
      if (calibration) calibration->complete(report.timing);
      decide(*result_, report.timing, lesson_->threshold);
      if (report.timing.approximate && lesson_->launch_rule) {
        result_->notes.emplace_back("Without CUPTI, the lesson's rule on launches is unchecked.");
      }
    }
  }

  const Station* station_;
  const Lesson* lesson_;
  const CheckOptions* options_;
  Result* result_;

  fs::path module_;
  bool threads_cooperate_ = true;
  CasesJob job_;
  std::shared_future<fs::path> baseline_;
  std::map<std::string, std::shared_future<fs::path>> peers_;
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
