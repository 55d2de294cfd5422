#include "judge/serve_grader.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>

#include "judge/cases.h"
#include "judge/race.h"
#include "protocol/remote_device.h"

namespace clinic {
namespace {

constexpr std::size_t kControlSize = 20;
/// A profiler replays each kernel dozens of times.
constexpr double kProfiledSeconds = 120;

class Judge {
 public:
  Judge(const CasesJob& job, BenchmarkFor benchmark_for)
      : benchmark_for_(benchmark_for), subject_(job) {}

  CasesReport run_cases() {
    CasesReport report;
    try {
      subject_.load();
    } catch (const DeviceError& error) {
      report.failure = {Status::runtime_error,
                        fmt::format("Your code failed while being loaded: {}.", error.what()),
                        error.cause};
      if (subject_.job().simulated && error.cause == Cause::unsupported)
        report.failure = simulated_failure(error);
    }
    if (!report.failure) report = subject_.job().profiled ? run_once() : judge_cases(subject_);

    RemoteDevice& worker = subject_.bench().device();
    report.output = worker.process().output();
    if (subject_.job().sanitized || subject_.job().profiled) {
      worker.finish();
    } else if (report.failure) {
      excuse_if_ours(*report.failure);
    } else {
      mute(report);
      // It starts now, and not while we have the GPU to ourselves.
      if (!subject_.job().borrows) trusted();
    }
    return report;
  }

  TimingReport time(Channel& grader) {
    const auto job = grader.receive().get<TimingJob>();
    std::size_t baseline = 0;
    if (job.lent) {
      trusted_ = std::make_unique<Workbench>(
          std::make_unique<RemoteDevice>(Channel(grader.receive_descriptor())), *job.lent);
      baseline = trusted_->load(subject_.job().baseline);
    }
    Field field{&subject_.bench(), &trusted(), baseline, {}, subject_.only_launch(), job.scoring};
    for (const auto& [name, module] : job.peers) field.peers[name] = trusted().load(module);
    TimingReport report = race(field, benchmark_for_, subject_.job().card, subject_.job().seed);
    if (job.lent) report.returned = trusted().state();
    return report;
  }

 private:
  CasesReport run_once() {
    const CasesJob& job = subject_.job();
    const Benchmark benchmark =
        benchmark_for_(job.capacity.value_or(capacity_of(job.card, subject_.bench().session())));
    Trial trial(subject_.bench(), {.seed = job.seed,
                                   .coverage = Coverage::nothing,
                                   .simulated = job.simulated,
                                   .solve_seconds = kProfiledSeconds});
    run_problem(trial, [&](Gpu& gpu) { benchmark.problem(gpu, benchmark.size); });
    CasesReport report{.cases = {}, .failure = trial.failure(), .output = {}};
    if (job.simulated && !report.failure) report.counts = subject_.bench().device().counts();
    return report;
  }

  Workbench& trusted() {
    if (!trusted_) {
      const CasesJob& job = subject_.job();
      trusted_ = std::make_unique<Workbench>(job.worker, OpenOptions{true, job.heap_bytes});
      trusted_->load(job.baseline);
    }
    return *trusted_;
  }

  Capacity capacity() { return capacity_of(subject_.job().card, trusted().session()); }

  void mute(CasesReport& report) {
    try {
      subject_.bench().device().mute();
    } catch (const DeviceError& error) {
      report.failure = {Status::runtime_error,
                        fmt::format("After the last case: {}.", error.what()), error.cause};
    }
  }

  /// A crash or a hang counts against the learner only if the baseline runs here.
  void excuse_if_ours(Failure& failure) {
    if (failure.status != Status::runtime_error && failure.status != Status::timeout) return;
    subject_.discard();
    Trial control(trusted(), {.seed = subject_.job().seed});
    run_problem(control, [&](Gpu& gpu) { benchmark_for_(capacity()).problem(gpu, kControlSize); });
    if (const auto& ours = control.failure()) {
      failure = {Status::grader_error,
                 "The lesson's own baseline does not run on this machine: " + ours->message};
    }
  }

  BenchmarkFor benchmark_for_;
  Subject subject_;
  std::unique_ptr<Workbench> trusted_;
};

}  // namespace

void serve_grader(char* program_name, BenchmarkFor benchmark_for) {
  ::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);  // No worker may speak in our name.
  Channel grader{Descriptor(kChannelDescriptor)};
  const auto job = grader.receive().get<CasesJob>();
  std::array<char*, 2> arguments{program_name, nullptr};
  initialise_cases(1, arguments.data(), job.seed);

  try {
    Judge judge(job, benchmark_for);
    grader.send(judge.run_cases());
    grader.send(judge.time(grader));
  } catch (const ChannelClosed&) {
    return;  // The grader has heard enough.
  } catch (const std::exception& error) {
    grader.send({{"error", error.what()}});
  }
}

}  // namespace clinic
