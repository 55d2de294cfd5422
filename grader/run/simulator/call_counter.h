#pragma once

#include <functional>
#include <map>
#include <string>

#include "protocol/counts.h"

namespace clinic::simulator {

/// Gathers the counts of a call's launches, kernel by kernel.
class CallCounter {
 public:
  /// @param skips_repeats whether a kernel that has run long enough is taken to repeat itself
  explicit CallCounter(bool skips_repeats) : skips_repeats_(skips_repeats) {}

  /// @param run runs the launch, and counts it
  void add(const std::string& kernel, std::size_t threads, const std::function<Counts()>& run);

  [[nodiscard]] CallCounts counts() const;

 private:
  struct Seen {
    Counts longest;
    double executed = 0;  ///< By all its launches that have run.
    double work = 0;
    std::map<std::size_t, double> work_by_threads;  ///< Of the latest launch of each size.
  };

  bool skips_repeats_;
  std::map<std::string, Seen> kernels_;
};

}  // namespace clinic::simulator
