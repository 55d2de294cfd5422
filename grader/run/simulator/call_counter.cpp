#include "simulator/call_counter.h"

#include <algorithm>

#include "simulator/counting.h"

namespace clinic::simulator {
namespace {

double executed_in(const Counts& counts) {
  double executed = 0;
  for (const Tally& tally : counts.tallies) executed += tally.executed;
  return executed;
}

}  // namespace

void CallCounter::add(const std::string& kernel, std::size_t threads,
                      const std::function<Counts()>& run) {
  Seen& seen = kernels_[kernel];
  if (!skips_repeats_ || seen.executed < kOperationsWorthCounting ||
      !seen.work_by_threads.contains(threads)) {
    Counts counts = run();
    seen.executed += executed_in(counts);
    seen.work_by_threads[threads] = counts.work();
    if (executed_in(counts) > executed_in(seen.longest)) seen.longest = std::move(counts);
  }
  seen.work += seen.work_by_threads.at(threads);
}

CallCounts CallCounter::counts() const {
  double total = 0;
  for (const auto& [name, seen] : kernels_) total += seen.work;
  CallCounts all;
  for (const auto& [name, seen] : kernels_) {
    if (seen.work > 0) all.emplace_back(seen.longest).share = seen.work / total;
  }
  std::ranges::stable_sort(all, std::greater(), executed_in);
  return all;
}

}  // namespace clinic::simulator
