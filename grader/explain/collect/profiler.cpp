#include "collect/profiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "check/check.h"
#include "check/judge_process.h"
#include "host/gpu_lock.h"
#include "profile/metrics.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr int kFirstWithSplitFmaPipe = 86;
constexpr std::size_t kLaunchesAtOnce = 8;
constexpr std::size_t kMostTimedLaunches = 1000;
constexpr double kShareOfLongest = 0.8;

std::vector<std::string> counters(bool has_split_fma_pipe) {
  std::vector<std::string> names(metric::kCollected.begin(), metric::kCollected.end());
  for (const char* state : metric::kWarpStates) names.push_back(stall_metric(state));
  if (has_split_fma_pipe) names.emplace_back(metric::kMultiplierBusy);
  return names;
}

void run_profiler(const GradingHost& host, const Lesson& lesson, const Source& source,
                  const fs::path& report, const std::optional<Capacity>& capacity,
                  const std::vector<std::string>& options) {
  const fs::path profiler = require_profiler();
  const fs::path module = host.compiler().compile(source).module.value();
  const ScratchFolder scratch;
  source.write_into(scratch.path());
  const fs::path written = scratch.path() / "profile.ncu-rep";

  const Programs programs{tests_module(host, lesson), module};
  CasesJob job = job_for(host, lesson, CasesMode::profiled, CheckOptions::fresh_seed());
  job.capacity = capacity;
  std::vector<std::string> wrapper{
      profiler,
      "--clock-control=none",
      "--kernel-name-base=mangled",
      "--kernel-name=regex:^(?!_ZN6clinic)",  // Not the worker's own kernels.
      "--apply-rules=no",
      "--import-source=yes",
      "--source-folders=" + scratch.path().string(),
      "--export=" + written.string()};
  wrapper.insert(wrapper.end(), options.begin(), options.end());
  job.worker = host.unconfined().worker_command(lesson.end_to_end, wrapper, scratch.path());
  job.worker.environment["HOME"] = scratch.path();
  job.worker.limits.memory_bytes *= 2;

  const FileLock gpu_lock = lock_gpu(job.card, FileLock::Mode::exclusive);
  CasesReport outcome;
  try {
    outcome = JudgeProcess(host.installation, job).run_cases(programs);
  } catch (const std::runtime_error& error) {
    outcome.output = error.what();
  }
  if (fs::is_regular_file(written)) return write_file(report, read_file(written));
  throw NoCounters(why_no_report(outcome.output));
}

}  // namespace

void collect_report(const GradingHost& host, const Lesson& lesson, const Source& source,
                    const fs::path& report, const std::optional<Capacity>& capacity) {
  const bool has_split_fma_pipe = host.card.value().architecture >= kFirstWithSplitFmaPipe;
  const auto collect = [&](std::size_t first, std::size_t count) {
    run_profiler(host, lesson, source, report, capacity,
                 {"--section=SourceCounters", "--section=LaunchStats", "--section=Occupancy",
                  fmt::format("--metrics={}", fmt::join(counters(has_split_fma_pipe), ",")),
                  fmt::format("--launch-skip={}", first), fmt::format("--launch-count={}", count)});
  };
  const auto launches_in = [](const fs::path& file) {
    return RawPage(export_page(require_profiler(), file, {"--page=raw"}));
  };
  collect(0, kLaunchesAtOnce);
  if (launches_in(report).launches().size() < kLaunchesAtOnce) return;

  const ScratchFolder scratch;
  const fs::path times = scratch.path() / "times.ncu-rep";
  run_profiler(host, lesson, source, times, capacity,
               {fmt::format("--metrics={}", metric::kNanoseconds),
                fmt::format("--launch-count={}", kMostTimedLaunches)});
  const RawPage all = launches_in(times);
  const std::size_t longest = all.longest_launch();
  // Among launches that are alike, the first few tell more than the longest alone.
  const bool is_like_the_first = std::ranges::any_of(
      all.launches() | std::views::take(kLaunchesAtOnce), [&](const ProfiledLaunch& each) {
        return each.seconds > kShareOfLongest * all.launches()[longest].seconds;
      });
  if (!is_like_the_first) collect(longest, 1);
}

std::string count_in_one_pass(const GradingHost& host, const Lesson& lesson, const Source& source,
                              const std::string& metrics, const std::optional<Capacity>& cached) {
  const ScratchFolder scratch;
  const fs::path report = scratch.path() / "counted.ncu-rep";
  run_profiler(host, lesson, source, report, cached,
               {"--metrics=" + metrics, fmt::format("--launch-count={}", kMostTimedLaunches),
                cached ? "--cache-control=none" : "--cache-control=all"});
  return export_page(*host.toolkit.profiler, report, {"--page=raw"});
}

NcuPages export_pages(const fs::path& profiler, const fs::path& report) {
  NcuPages pages{export_page(profiler, report, {"--page=raw"}), ""};
  const RawPage raw(pages.raw);
  pages.source = export_source_page(profiler, report, "cuda,sass", raw.longest_launch());
  for (const std::size_t launch : raw.other_notable_launches())
    pages.other_sources.push_back(export_source_page(profiler, report, "cuda,sass", launch));
  return pages;
}

}  // namespace clinic
