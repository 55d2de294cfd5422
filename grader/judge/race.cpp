#include "judge/race.h"

#include <fmt/format.h>

#include <algorithm>

#include "judge/cases.h"
#include "judge/gpu.h"
#include "protocol/remote_device.h"
#include "score/statistics.h"
#include "score/verdict.h"

namespace clinic {
namespace {

constexpr std::size_t kFewestRounds = 5;
constexpr double kDesiredPrecision = 0.005;
constexpr double kUsualBudgetSeconds = 1;
constexpr double kLongestBudgetSeconds = 10;
/// Kernels shorter than this are cheap to repeat, and noisier, so they run thrice a round.
constexpr double kShortKernelSeconds = 0.005;
/// Windows resets a GPU that runs one kernel for 2 s, and a learner's may be slower than this.
constexpr double kLongestBaselineSeconds = 0.15;
constexpr double kShortestTimeLimit = 10;
constexpr double kTimeLimitInBaselines = 100;
constexpr double kBaseHostAllowance = 0.005;

struct RaceStopped {
  Failure failure;
};

struct Runner {
  std::string name;
  Workbench* bench;
  std::size_t module = 0;
  std::function<void(Trial&, Gpu&)> problem;
  std::size_t samples_a_round = 1;
  std::vector<double> gpu_seconds{};
  std::vector<double> host_seconds{};
  std::vector<Launch> launches{};
};

class Race {
 public:
  Race(const Field& field, Benchmark benchmark, const Capacity& capacity, std::uint64_t seed)
      : field_(field), benchmark_(std::move(benchmark)), capacity_(capacity), seed_(seed) {
    const auto lesson = [this](Trial&, Gpu& gpu) { benchmark_.problem(gpu, benchmark_.size); };
    const auto copy = [this](Trial& trial, Gpu& gpu) {
      const std::size_t words = capacity_.bytes / 2 / sizeof(unsigned);
      const auto from = gpu.input("from", uniform<unsigned>(words, 0, ~0U));
      trial.copy(gpu.output<unsigned>("to", words).buffer(), from.buffer());
    };
    runners_.push_back({"baseline", field.trusted, field.baseline, lesson});
    runners_.push_back({"learner", field.learner, 0, lesson});
    runners_.push_back({"copy", field.trusted, 0, copy});
    for (const auto& [name, module] : field.peers) {
      runners_.push_back({name, field.trusted, module, lesson});
    }
  }

  Timing run() {
    warm_up();
    Timing timing = sample();
    // A busy host can stall a few calls, so only a second run can confirm the charge.
    if (timing.host_seconds > timing.host_allowance) timing = sample();
    return timing;
  }

 private:
  static constexpr std::size_t kFirstPeer = 3;
  Runner& baseline() { return runners_[0]; }
  Runner& learner() { return runners_[1]; }
  Runner& copier() { return runners_[2]; }

  std::uint64_t draw() { return random_bits(seed_, ++draws_); }

  double take_sample(Runner& runner, Coverage learner_coverage = Coverage::windows) {
    const bool is_learner = &runner == &learner();
    Trial trial(*runner.bench, {.seed = draw(),
                                .module = runner.module,
                                .coverage = is_learner ? learner_coverage : Coverage::nothing,
                                .cold_cache = true,
                                .solve_seconds = time_limit_,
                                .only_launch = field_.only_launch});
    run_problem(trial, [&](Gpu& gpu) { runner.problem(trial, gpu); });
    if (const auto& failure = trial.failure()) {
      const std::string who = is_learner ? "" : fmt::format(", in the {} kernel", runner.name);
      throw RaceStopped{{is_learner ? failure->status : Status::grader_error,
                         fmt::format("At size {}, while being timed{}: {}", benchmark_.size, who,
                                     failure->message),
                         failure->cause}};
    }
    // Where one worker has no CUPTI, all are timed by the same coarser clock.
    const double seconds = is_traced() ? trial.work().gpu_seconds : trial.wall_seconds();
    runner.gpu_seconds.push_back(seconds);
    runner.host_seconds.push_back(trial.wall_seconds() - seconds);
    runner.launches = trial.work().launches;
    return seconds;
  }

  [[nodiscard]] bool is_traced() const {
    return field_.learner->session().traced && field_.trusted->session().traced;
  }

  void warm_up() {
    double seconds = take_sample(baseline());
    while (seconds > kLongestBaselineSeconds && benchmark_.size > 1) {
      // Stolen time is no reason to shrink the problem.
      if (field_.trusted->device().stolen_share() > kWorstDisturbance) break;
      benchmark_.size /= 2;
      seconds /= 2;
    }
    time_limit_ = std::max(kShortestTimeLimit, kTimeLimitInBaselines * seconds);
    for (Runner& runner : runners_) {
      const double once = &runner == &baseline() ? seconds : take_sample(runner);
      // The copy only sets a floor with wide margins, so it needs fewer samples.
      runner.samples_a_round = once < kShortKernelSeconds && &runner != &copier() ? 3 : 1;
    }
  }

  [[nodiscard]] bool is_precise(double precision) const {
    return std::ranges::all_of(runners_, [&](const Runner& runner) {
      const bool makes_the_speedup = &runner - runners_.data() <= 1;
      return estimate(runner.gpu_seconds).precision <=
             (makes_the_speedup ? precision : kSufficientPrecision / 2);
    });
  }

  Timing sample() {
    for (Runner& runner : runners_) runner.gpu_seconds = runner.host_seconds = {};
    const std::size_t fully_checked_round = draw() % kFewestRounds;
    std::vector<double> stolen;
    const Stopwatch watch;
    for (std::size_t round = 0;; ++round) {
      for (Runner& runner : runners_) {
        for (std::size_t i = 0; i < runner.samples_a_round; ++i) {
          const bool in_full = round == fully_checked_round && i == 0;
          take_sample(runner, in_full ? Coverage::everything : Coverage::windows);
        }
      }
      stolen.push_back(field_.trusted->device().stolen_share());
      if (round + 1 < kFewestRounds) continue;
      Timing timing = summary(median(stolen));
      if (is_enough(timing, watch.seconds())) return timing;
    }
  }

  [[nodiscard]] bool is_enough(const Timing& timing, double seconds_spent) const {
    if (seconds_spent > kLongestBudgetSeconds || timing.stolen_share > kWorstDisturbance)
      return true;
    if (seconds_spent < kUsualBudgetSeconds) return is_precise(kDesiredPrecision);
    // Half the precision for each of the two times that make a speedup.
    return is_precise(kSufficientPrecision / 2) || is_settled(timing, field_.threshold);
  }

  /// What cudaMalloc and cudaFree of a whole problem cost here, which honest code may do.
  [[nodiscard]] double allocation_seconds() const {
    RemoteDevice& device = field_.trusted->device();
    const Stopwatch watch;
    device.release(device.allocate(capacity_.bytes / 2));
    return 2 * watch.seconds();
  }

  Timing summary(double stolen_share) {
    Timing timing;
    timing.size = benchmark_.size;
    timing.bytes = benchmark_.bytes_per_item * static_cast<double>(benchmark_.size);
    timing.operations = benchmark_.operations_per_item * static_cast<double>(benchmark_.size);
    timing.unit = benchmark_.arithmetic.unit;
    timing.instructions =
        benchmark_.arithmetic.instructions_per_item * static_cast<double>(benchmark_.size);
    std::tie(timing.learner, timing.baseline) =
        estimate_pair(learner().gpu_seconds, baseline().gpu_seconds, kSufficientPrecision);
    for (const Runner& peer : std::span(runners_).subspan(kFirstPeer)) {
      timing.peers[peer.name] = estimate(peer.gpu_seconds);
    }
    timing.copy_bytes_per_second =
        static_cast<double>(capacity_.bytes) / median(copier().gpu_seconds);
    timing.host_seconds = median(learner().host_seconds);
    timing.host_allowance =
        kBaseHostAllowance + median(baseline().host_seconds) + timing.learner.seconds;
    if (timing.host_seconds > timing.host_allowance) {
      if (!allocation_seconds_) allocation_seconds_ = allocation_seconds();
      timing.host_allowance += 2 * *allocation_seconds_;
    }
    timing.stolen_share = stolen_share;
    timing.approximate = !is_traced();
    timing.launches = learner().launches;
    return timing;
  }

  Field field_;
  Benchmark benchmark_;
  Capacity capacity_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  double time_limit_ = 6 * kShortestTimeLimit;
  std::optional<double> allocation_seconds_;
  std::vector<Runner> runners_;
};

}  // namespace

Capacity capacity_of(const Card& card, const Session& session) {
  constexpr std::size_t kMiB = std::size_t{1} << 20;
  const std::size_t wanted = std::clamp(8 * card.l2_bytes, 128 * kMiB, 512 * kMiB);
  // Two workers each hold a problem and a buffer to flush L2 with.
  return {card.multiprocessors, std::min(wanted, session.free_bytes / 5 / kMiB * kMiB)};
}

TimingReport race(const Field& field, const Benchmark& benchmark, const Capacity& capacity,
                  std::uint64_t seed) {
  try {
    return {std::nullopt, Race(field, benchmark, capacity, seed).run()};
  } catch (const RaceStopped& stopped) {
    return {stopped.failure, {}};
  }
}

}  // namespace clinic
