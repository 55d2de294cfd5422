#include "judge/serve_grader.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <future>

#include "judge/cases.h"
#include "judge/race.h"
#include "protocol/remote_device.h"

namespace clinic {
namespace {

constexpr std::size_t kControlSize = 1000;

class Judge {
 public:
  Judge(const Setup& setup, BenchmarkFor benchmark_for)
      : benchmark_for_(benchmark_for),
        trusted_(std::async(setup.eager ? std::launch::async : std::launch::deferred,
                            [setup] {
                              return std::make_unique<Workbench>(
                                  setup.worker, OpenOptions{true, setup.heap_bytes});
                            })),
        subject_(setup) {}

  CasesReport run_cases(const CasesJob& job) {
    baseline_ = job.baseline;
    CasesReport report;
    try {
      subject_.load(job.module);
    } catch (const DeviceError& error) {
      report.failure = {Status::runtime_error,
                        fmt::format("Your code failed while being loaded: {}.", error.what())};
    }
    if (!report.failure) report = judge_cases(subject_);

    RemoteDevice& worker = subject_.bench().device();
    report.output = worker.process().output();
    if (subject_.setup().sanitized) {
      worker.finish();
    } else if (report.failure) {
      excuse_if_ours(*report.failure);
    } else {
      mute(report);
    }
    return report;
  }

  TimingReport time(const TimingJob& job) {
    Field field{&subject_.bench(), &trusted(), {}};
    for (const auto& [name, module] : job.peers) field.peers[name] = trusted().load(module);
    return race(field, benchmark_for_(capacity()), capacity(), subject_.setup().seed);
  }

 private:
  Workbench& trusted() {
    Workbench& bench = *trusted_.get();
    if (!baseline_.empty()) bench.load(std::exchange(baseline_, {}));
    return bench;
  }

  Capacity capacity() { return capacity_of(subject_.setup().card, trusted().session()); }

  void mute(CasesReport& report) {
    try {
      subject_.bench().device().mute();
    } catch (const DeviceError& error) {
      report.failure = {Status::runtime_error,
                        fmt::format("After the last case: {}.", error.what())};
    }
  }

  /// A crash or a hang counts against the learner only if the baseline runs here.
  void excuse_if_ours(Failure& failure) {
    if (failure.status != Status::runtime_error && failure.status != Status::timeout) return;
    subject_.discard();
    Trial control(trusted(), {.seed = subject_.setup().seed});
    run_problem(control, [&](Gpu& gpu) { benchmark_for_(capacity()).problem(gpu, kControlSize); });
    if (const auto& ours = control.failure()) {
      failure = {Status::grader_error,
                 "The lesson's own baseline does not run on this machine: " + ours->message};
    }
  }

  BenchmarkFor benchmark_for_;
  std::shared_future<std::unique_ptr<Workbench>> trusted_;
  Subject subject_;
  std::string baseline_;  ///< Until it is loaded.
};

}  // namespace

void serve_grader(char* program_name, BenchmarkFor benchmark_for) {
  ::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);  // No worker may speak in our name.
  Channel grader{Descriptor(kChannelDescriptor)};
  const auto setup = grader.receive().get<Setup>();
  std::array<char*, 2> arguments{program_name, nullptr};
  initialise_cases(1, arguments.data(), setup.seed);

  try {
    Judge judge(setup, benchmark_for);
    grader.send(judge.run_cases(grader.receive()));
    grader.send(judge.time(grader.receive()));
  } catch (const ChannelClosed&) {
    return;  // The grader has heard enough.
  } catch (const std::exception& error) {
    grader.send({{"error", error.what()}});
  }
}

}  // namespace clinic
