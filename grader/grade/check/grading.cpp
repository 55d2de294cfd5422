#include "check/grading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/hazard_stage.h"
#include "compile/diagnostics.h"
#include "course/calibration.h"
#include "course/costs_file.h"
#include "host/gpu_lock.h"
#include "result/verdict.h"
#include "support/text.h"

namespace clinic {
namespace {

/// With what stands in for the solutions, in a copy that lacks them.
Scoring scoring_on(const Card& card, const Lesson& lesson) {
  Scoring scoring = lesson.scoring;
  if (fs::exists(lesson.plain_cure())) return scoring;
  if (const auto found = Calibration::find(lesson, card.name))
    scoring.calibration = {found->speedups, found->in_cache};
  scoring.costs = recorded_costs(lesson);
  return scoring;
}

}  // namespace

Grading::Grading(const GradingHost& host, const CompiledLesson& lesson,
                 const Submission& submission, CheckOptions options)
    : host_(&host),
      compiled_(&lesson),
      lesson_(lesson.lesson),
      options_(std::move(options)),
      result_(blank_result(*lesson_, submission, options_.seed)),
      files_(submission.files) {
  Provenance& provenance = result_.provenance;
  provenance.lesson_hash = lesson.hash;
  provenance.toolkit = fmt::format("nvcc {}, {}", host.facts.version, host.facts.host_compiler);
  provenance.architecture = lesson_->needed_architecture.number_for(host.architecture());
  provenance.sandbox = host.sandbox.level();
  if (!options_.uses_gpu(host)) return;
  provenance.gpu = host.card->name;
  provenance.driver = host.card->driver;
  if (const NeededArchitecture& needed = lesson_->needed_architecture;
      !needed.allows(host.card->architecture)) {
    fail({Status::unsupported,
          fmt::format(
              "This lesson needs {} sm_{}{}, and this GPU is sm_{}. It is left out of your totals.",
              needed.is_exact ? "instructions that are only on" : "a GPU of", needed.number,
              needed.is_exact ? "" : " or newer", host.card->architecture)});
  }
}

void Grading::enter(double& seconds, const char* shown) {
  *std::exchange(stage_seconds_, &seconds) += std::exchange(stage_watch_, {}).seconds();
  if (shown != nullptr) options_.on_stage(shown);
}

bool Grading::run_stage(const std::function<void()>& stage) {
  try {
    if (!is_settled_) stage();
  } catch (const BrokenLesson& error) {
    fail({Status::grader_error, error.what(), Cause::broken_lesson});
  } catch (const std::exception& error) {
    fail({Status::grader_error, error.what()});
  }
  enter(result_.stage_seconds.waiting);
  return !is_settled_;
}

void Grading::fail(Failure failure) {
  // A GPU may lose its work while the machine sleeps, and the kernel would get the blame.
  constexpr double kShortestSleepSeconds = 1;
  if (!module_.empty() && !result_.simulated && is_graded(failure.status) &&
      seconds_asleep() - asleep_before_ >= kShortestSleepSeconds) {
    failure = {Status::grader_error,
               "The machine slept while your kernel was running. Check again.", Cause::suspended};
  }
  failure.message = replace_all(failure.message, " in " + lesson_->file_name() + ":",
                                " in " + result_.provenance.file + ":");
  result_.fail(failure);
  is_settled_ = true;
}

CasesJob Grading::gpu_job(const GradingHost& host) const {
  CasesJob job = job_for(host, *lesson_, CasesMode::full, options_.seed);
  job.zero_outputs = options_.zero_outputs;
  job.case_seconds = options_.case_seconds;
  return job;
}

bool Grading::wants_every_sanitizer() const {
  return options_.every_sanitizer || traits_.threads_cooperate;
}

void Grading::open_workers_early() {
  if (is_settled_ || !files_ || !options_.uses_gpu(*host_)) return;
  // An error here is left in the future, since test() will meet it again.
  early_opening_ = std::async(std::launch::async, [this] {
    gpu_.emplace(*host_, *compiled_, gpu_job(*host_), nullptr).start();
    gpu_->start_sanitizers(false);
    // The learner's threads probably cooperate if those of the course's kernels do.
    const bool every_sanitizer =
        options_.every_sanitizer || std::ranges::any_of(compiled_->kernels, [](const auto& kernel) {
          return kernel.first != Timing::kReference &&
                 ModuleTraits::of_module(kernel.second.get()).threads_cooperate;
        });
    const FileLock lock = lock_gpu(*host_->card, FileLock::Mode::shared);
    gpu_->open(every_sanitizer);
  });
}

bool Grading::compile() {
  run_stage([&] { compile_source(); });
  return run_stage([&] {
    const bool uses_gpu = options_.uses_gpu(*host_);
    if (!uses_gpu && options_.simulate == Simulate::never) {
      return fail({Status::not_timed,
                   "Your kernel compiles, but it was not run or timed: " + host_->why_no_card});
    }
    enter(result_.stage_seconds.compiling, "compiling the lesson's tests");
    simulation_.emplace(*host_, *lesson_, Programs{compiled_->tests.get(), module_}, options_.seed);
    if (!uses_gpu) return simulate();
    compiled_->kernels.at(Timing::kBaseline).get();
    if (traits_.has_kernel) simulation_->start_second_opinion();
  });
}

void Grading::compile_source() {
  if (!files_) {
    return fail(
        {Status::missing, fmt::format("{} is missing. To start again, copy {} to it.",
                                      result_.provenance.file, lesson_->baseline().string())});
  }
  enter(result_.stage_seconds.compiling, "compiling");
  source_ = source_for(*lesson_, *files_);
  const Compiled compiled = host_->compiler().compile(source_);
  const std::string told =
      retell_diagnostics(compiled.diagnostics, source_, result_.provenance.file);
  if (compiled.module) {
    module_ = *compiled.module;
    traits_ = ModuleTraits::of_module(module_);
    result_.warnings = told;
    if (traits_.has_main)
      result_.notes.emplace_back(
          "Your main() is not run. The grader calls solve(), with data of its own.");
    return;
  }
  if (compiled.refusal == Refusal::machine)
    return fail({Status::grader_error, compiled.diagnostics});
  // A broken lesson.h fails a compile too, but then the baseline's as well.
  trusted_module(*host_, *lesson_, lesson_->baseline());
  fail({Status::compile_error, told,
        compiled.refusal == Refusal::limit ? Cause::out_of_resources : Cause::unknown});
}

void Grading::simulate() {
  result_.simulated = true;
  enter(result_.stage_seconds.cases, "simulating");
  CasesReport report = simulation_->run_cases_and_sample(options_.zero_outputs);
  result_.cases = report.cases;
  result_.output = report.output;
  const std::string untimed = host_->card
                                  ? "Only a GPU gives a time and points."
                                  : "A time and points need a GPU, and " + host_->why_no_card;
  if (report.failure) {
    if (report.failure->status == Status::not_timed)
      report.failure->message =
          fmt::format("Your kernel compiles, but it could not be tested: {} Run it on a GPU.",
                      report.failure->message);
    if (is_hazard(report.failure->cause)) {
      result_.sanitizers = SanitizerState::failed;
      result_.sanitizer_tools = {SanitizerTool::simulator};
    }
    fail(*report.failure);
    return;
  }
  if (report.cases.passed > 0) {
    result_.found_right = FoundRight::by_simulator;
    result_.sanitizers = SanitizerState::clean;
    result_.sanitizer_tools = {SanitizerTool::simulator};
  }
  fail({Status::not_timed,
        (report.cases.passed > 0
             ? "Your kernel is right in the cases that the simulator ran. "
             : "Your kernel compiles, but no case is small enough to simulate. ") +
            untimed});
  if (!report.left_out.empty())
    result_.notes.push_back(fmt::format("These sizes and cases are too large to simulate: {}.",
                                        fmt::join(report.left_out, "; ")));
}

bool Grading::await_second_opinion() {
  return run_stage([&] {
    enter(result_.stage_seconds.hazards);
    simulation_->second_opinion();
  });
}

void Grading::start_workers(const GradingHost& host, SharedCard& shared) {
  run_stage([&] {
    CasesJob job = gpu_job(host);
    job.drop_stacks = shared.scarce_memory && !traits_.may_need_stacks;
    gpu_.emplace(host, *compiled_, job, &shared).start();
    // Each process costs the driver time, and a kernel that fails its cases needs no sanitizer.
    if (!shared.scarce_memory || (traits_.has_kernel && !simulation_->second_opinion().objects()))
      gpu_->start_sanitizers(wants_every_sanitizer());
  });
}

bool Grading::test() {
  return run_stage([&] {
    enter(result_.stage_seconds.starting, "waiting for the GPU");
    if (early_opening_.valid()) early_opening_.wait();
    if (!gpu_) gpu_.emplace(*host_, *compiled_, gpu_job(*host_), nullptr);
    enter(result_.stage_seconds.waiting);
    const FileLock lock = lock_gpu(*gpu_->host().card, FileLock::Mode::shared);
    enter(result_.stage_seconds.starting, "testing");
    gpu_->open(wants_every_sanitizer());
    enter(result_.stage_seconds.cases);
    run_cases();
    if (is_settled_) return;

    result_.found_right = FoundRight::by_gpu;
    enter(result_.stage_seconds.hazards, "looking for races and bad accesses");
    HazardFindings findings{gpu_->sanitize(module_, source_, wants_every_sanitizer()),
                            simulation_->second_opinion()};
    if (findings.lack_only_simulators_time() && simulation_->clears_with_more_time())
      findings.simulator = {.hazard = {}, .obstacle = {}, .refusal = {}, .looked = true};
    if (const std::optional<Failure> failure = findings.weigh(result_)) return fail(*failure);
    if (!options_.timed) fail({Status::not_timed, "It was not to be timed."});
  });
}

void Grading::run_cases() {
  CasesReport report = gpu_->run_cases(module_);
  // Our other workers may have taken memory that the cases needed.
  const auto may_have_lacked_memory = [&](const Failure& failure) {
    return may_be_lack_of_memory(failure.cause) ||
           (traits_.allocates && failure.status == Status::runtime_error);
  };
  if (report.failure && may_have_lacked_memory(*report.failure) && gpu_->end_idle_workers())
    report = gpu_->run_cases(module_);
  // A crash or a hang counts against the learner only if the baseline runs here.
  if (report.failure && (report.failure->status == Status::runtime_error ||
                         report.failure->status == Status::timeout))
    gpu_->expect_baseline_to_run();
  if (report.failure) consult_simulator(report);
  result_.cases = report.cases;
  result_.output = report.output;
  if (!report.failure) return;
  if (report.failure->status == Status::runtime_error &&
      report.failure->cause == Cause::kernel_fault) {
    if (const auto where = gpu_->locate_fault(module_, source_))
      report.failure->message += "\n" + *where;
  }
  fail(*report.failure);
  add_refusal_hint();
}

/// Repeats a case that failed on the GPU. The simulator may name the line, or find the PTX right.
void Grading::consult_simulator(CasesReport& report) {
  Failure& failure = *report.failure;
  const bool is_wrong_value = failure.status == Status::wrong_answer;
  if ((!is_wrong_value && failure.cause != Cause::kernel_fault) || !traits_.has_kernel) return;
  const auto repeated = simulation_->repeat(report);
  if (!repeated) return;
  if (!repeated->failure) {
    if (repeated->cases.passed > 0) retry_with_less_optimisation(report);
  } else if (is_wrong_value && is_hazard(repeated->failure->cause)) {
    failure.message += "\nThe simulator shows why. " + repeated->failure->message;
  }
}

/// ptxas has faults of its own, and the learner must not pay for them.
void Grading::retry_with_less_optimisation(CasesReport& report) {
  Source source = source_;
  for (const int level : {1, 0}) {
    source.ptxas_level = level;
    const Compiled compiled = host_->compiler().compile(source);
    if (compiled.refusal == Refusal::machine) throw std::runtime_error(compiled.diagnostics);
    if (!compiled.module) return;
    CasesReport again = gpu_->run_cases(*compiled.module);
    if (again.failure) continue;
    module_ = *compiled.module;
    report = std::move(again);
    result_.notes.push_back(fmt::format(
        "Your kernel is right on the simulator, and on the GPU with -Xptxas -O{}, but not with "
        "full optimisation. That points to a fault in this version of ptxas. It was graded with "
        "that flag, which may make it slower.",
        level));
    return;
  }
}

/// CUDA says that it refused a launch, and not which limit the launch is past.
void Grading::add_refusal_hint() {
  if (result_.cause != Cause::launch_refused || !is_graded(result_.status)) return;
  const std::optional<Failure>& refusal = simulation_->second_opinion().refusal;
  result_.message +=
      refusal
          ? "\nThe simulator shows why. " + refusal->message
          : "\nA launch needs at least one block, from 1 to 1024 threads in each, at most 65536 "
            "registers a block, and at most 48 KiB of shared memory, unless cudaFuncSetAttribute "
            "has allowed more and the card has it.";
}

void Grading::prepare_timing() {
  run_stage([&] { gpu_->prepare_timing(); });
}

void Grading::time() {
  run_stage([&] {
    const Card& card = *gpu_->host().card;
    Scoring scoring = scoring_on(card, *lesson_);
    scoring.needs_exact_score = options_.needs_exact_score;
    options_.on_stage("waiting for the GPU");
    for (const auto& [name, module] : compiled_->kernels) module.wait();
    const FileLock lock = lock_gpu(card, FileLock::Mode::exclusive);
    enter(result_.stage_seconds.timing, "timing");
    const TimingReport report = gpu_->time(module_, scoring);
    if (report.failure) {
      fail(*report.failure);
      return add_refusal_hint();
    }
    decide(result_, report.timing, scoring);
    if (result_.target) result_.rung = rung_of(*result_.timing, lesson_->ladder);
    // Through fail(), which excuses it if the machine slept.
    if (!result_.is_right()) fail({result_.status, result_.message});
    if (report.timing.approximate &&
        (lesson_->launch_rule || !lesson_->refused_library_kernels.empty()))
      result_.notes.emplace_back("Without CUPTI, the lesson's rule on launches is unchecked.");
  });
}

}  // namespace clinic
