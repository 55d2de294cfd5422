#include "benchmark/references.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "benchmark/ceilings.h"
#include "benchmark/peers.h"
#include "check/baseline_worker.h"
#include "check/check.h"
#include "check/compiled_lesson.h"
#include "check/judge_process.h"
#include "host/gpu_lock.h"
#include "protocol/remote_device.h"
#include "result/statistics.h"
#include "support/parallel.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kIntroduction = R"(# The references' speed

`grader-benchmark references` writes this page. It was run on: {}.

A lesson's kernels are timed [as in grading](grading.md#4-timing), in turns, at its benchmark's size. Each bound is a time, and
beside it is the reference's speed as a share of the bound's.

- The *data bound* holds for any method. It is the problem's fewest bytes at the speed of a copy in the same turns: in DRAM,
  in L2 for a lesson that is timed there, or over the link for buffers on the host. A kernel that mostly reads can beat a copy.
- The *instruction bound* holds only for the method that the lesson's `test.cpp` counts. It is those instructions at the measured
  rate of their unit, so another method or another unit may beat it.
- Each *peer* is the fastest of a library's forms in `grader/benchmark/libraries/`. One in C++ passes the lesson's cases, and
  takes turns with the reference. PyTorch's are timed straight afterwards, with events and a flushed L2.

Where a reference reaches less than 90% of both bounds, its walk-through says why.
)";

/// Instructions a second, counted for each thread, by the name that lessons give the unit.
using Ceilings = std::map<std::string, double>;

Ceilings measure_ceilings(const GradingHost& host, const fs::path& folder) {
  constexpr int kSamples = 9;
  constexpr NeededArchitecture kHopper{90, true};
  const bool has_wgmma = kHopper.allows(host.card->architecture);
  compile_directly(host, "grader/benchmark/ceilings.cu", folder / "ceilings.so", {},
                   has_wgmma ? kHopper : NeededArchitecture{});
  const FileLock gpu_lock = lock_gpu(*host.card, FileLock::Mode::exclusive);
  RemoteDevice worker(host.worker_command());
  worker.open({});
  const std::string image = read_file(folder / "ceilings.so");
  worker.load(std::as_bytes(std::span(image)));

  const auto rate_of = [&](Unit unit, double for_each_thread) {
    const Args args{unit, static_cast<unsigned>(32 * host.card->multiprocessors), 1};
    std::vector<double> seconds(kSamples);
    for (double& each : seconds)
      each = worker.solve(0, std::as_bytes(std::span(&args, 1))).gpu_seconds;
    return for_each_thread * args.blocks * kThreads / median(seconds);
  };
  Ceilings ceilings{{"fp32", rate_of(Unit::fp32, kInstructionsPerThread)},
                    {"fp64", rate_of(Unit::fp64, kInstructionsPerThread)},
                    {"int32", rate_of(Unit::int32, kInstructionsPerThread)},
                    {"dp4a", rate_of(Unit::dp4a, kInstructionsPerThread)},
                    {"mma", rate_of(Unit::mma, kMmaMultiplyAddsPerThread)}};
  if (has_wgmma) ceilings["wgmma"] = rate_of(Unit::wgmma, kWgmmaMultiplyAddsPerThread);
  return ceilings;
}

struct ReferenceRow {
  const Lesson* lesson;
  std::shared_ptr<const CompiledLesson> compiled;
  std::vector<CompiledPeer> peers;
};

/// The module stands as the learner's, and so is checked as well.
Timing time_beside_reference(const GradingHost& host, const CompiledLesson& compiled,
                             const fs::path& module) {
  const Lesson& lesson = *compiled.lesson;
  CasesJob job = job_for(host, lesson, CasesMode::full, CheckOptions::fresh_seed());
  job.refused_library_kernels.clear();
  JudgeProcess judge(host.installation, job);
  std::optional<Failure> failure = judge.run_cases({compiled.tests.get(), module}).failure;
  if (!failure) {
    const TimingReport report =
        BaselineWorker(host, &lesson, nullptr).time(judge, compiled, lesson.scoring);
    if (!report.failure) return report.timing;
    failure = report.failure;
  }
  throw std::runtime_error(fmt::format("{}: {}", lesson.id, failure->message));
}

double reference_seconds(const Timing& timing) {
  return timing.peers.at(Timing::kReference).seconds;
}

/// "DRAM 117 us, 105%"
std::string beside_reference(const std::string& name, double seconds, const Timing& timing) {
  return fmt::format("{} {}, {:.0f}%", name, format_seconds(seconds),
                     100 * seconds / reference_seconds(timing));
}

std::string data_bounds(const Timing& timing) {
  std::string text = beside_reference("DRAM", timing.bytes / timing.copy_bytes_per_second, timing);
  if (timing.in_cache)
    text = beside_reference("L2", timing.bytes / timing.cached_copy_bytes_per_second, timing) +
           "; " + text;
  if (timing.link_seconds > 0)
    text = beside_reference("link", timing.link_seconds, timing) + "; " + text;
  return text;
}

void print_row(const GradingHost& host, const ReferenceRow& row, const Ceilings& ceilings) {
  const CompiledLesson& compiled = *row.compiled;
  const FileLock gpu_lock = lock_gpu(*host.card, FileLock::Mode::exclusive);
  std::map<std::string, Timing> fastest;
  for (const CompiledPeer& peer : row.peers) {
    const Timing timing = time_beside_reference(host, compiled, peer.module);
    fmt::print(stderr, "{}: {}\n", compiled.lesson->id,
               beside_reference(peer.file.filename(), timing.learner.seconds, timing));
    Timing& best = fastest.try_emplace(peer.library, timing).first->second;
    if (timing.learner.seconds < best.learner.seconds) best = timing;
  }
  const Timing timing =
      fastest.empty()
          ? time_beside_reference(host, compiled, compiled.kernels.at(Timing::kReference).get())
          : fastest.begin()->second;
  std::vector<std::string> peers;
  peers.reserve(fastest.size());
  for (const auto& [name, each] : fastest)
    peers.push_back(beside_reference(name, each.learner.seconds, each));
  for (const auto& [name, seconds] : pytorch_times(*compiled.lesson, timing.size))
    peers.push_back(beside_reference(name, seconds, timing));

  const double baseline = timing.baseline.seconds;
  fmt::print(
      "| {} | {} | {} | {} | {} | {} | {} | {} |\n", compiled.lesson->id, format_seconds(baseline),
      format_speedup(baseline / timing.peers.at(Timing::kPlainCure).seconds),
      format_speedup(baseline / reference_seconds(timing)),
      format_seconds(reference_seconds(timing)), data_bounds(timing),
      timing.instructions > 0
          ? beside_reference(timing.unit, timing.instructions / ceilings.at(timing.unit), timing)
          : "",
      fmt::join(peers, "; "));
}

}  // namespace

void print_references_page(const Bench& bench) {
  const GradingHost& host = bench.host;
  const ScratchFolder scratch;
  std::vector<ReferenceRow> rows;
  std::vector<std::pair<const Lesson*, CompiledPeer>> peers;
  for (const Lesson* lesson : bench.lessons) {
    if (!lesson->needed_architecture.allows(host.card->architecture)) continue;
    rows.push_back({lesson, nullptr, peers_of(*lesson, scratch.path())});
    for (const CompiledPeer& peer : rows.back().peers) peers.emplace_back(lesson, peer);
  }
  parallel_for(peers.size(),
               [&](std::size_t i) { compile_peer(host, *peers[i].first, peers[i].second); });
  parallel_for(rows.size(), [&](std::size_t i) {
    rows[i].compiled = std::make_shared<CompiledLesson>(host, *rows[i].lesson, true);
    for (const auto& [name, module] : rows[i].compiled->kernels) module.wait();
  });
  const Ceilings ceilings = measure_ceilings(host, scratch.path());

  fmt::print(kIntroduction, bench.machine());
  print_header({"lesson", "starter", "plain cure's speedup", "reference's speedup", "reference",
                "data bound", "instruction bound", "peers"});
  for (const ReferenceRow& row : rows) print_row(host, row, ceilings);

  print_header({"unit", "multiply-adds a second, counting `dp4a` as one"});
  for (const auto& [unit, rate] : ceilings)
    fmt::print("| {} | {:.1f} × 10¹² |\n", unit, rate / 1e12);
}

}  // namespace clinic
