#include "worker/trace.h"

#include <algorithm>

namespace clinic {
namespace {

/// The length of a union of intervals, which come in the order of their starts.
class BusyTime {
 public:
  void add(const Operation& operation) {
    const std::uint64_t from = std::max(operation.start_ns, covered_until_);
    if (operation.end_ns <= from) return;
    busy_ns_ += operation.end_ns - from;
    covered_until_ = operation.end_ns;
  }
  [[nodiscard]] double seconds() const { return static_cast<double>(busy_ns_) * 1e-9; }

 private:
  std::uint64_t busy_ns_ = 0;
  std::uint64_t covered_until_ = 0;
};

}  // namespace

Work summarise(std::vector<Operation> operations) {
  std::ranges::sort(operations, {}, &Operation::start_ns);
  Work work;
  BusyTime all;
  BusyTime kernels;
  for (const Operation& operation : operations) {
    all.add(operation);
    work.bytes_to_host += operation.bytes_to_host;
    if (!operation.launch) continue;
    kernels.add(operation);
    work.add(*operation.launch);
  }
  work.gpu_seconds = all.seconds();
  work.kernel_seconds = kernels.seconds();
  return work;
}

std::vector<Activity> activities_of(const std::vector<Operation>& operations,
                                    std::uint64_t start_ns) {
  constexpr std::size_t kMost = 100'000;
  const auto since_start = [&](std::uint64_t time) { return std::max(time, start_ns) - start_ns; };
  std::vector<Activity> activities;
  for (const Operation& each : operations) {
    if (activities.size() == kMost) break;
    activities.push_back({since_start(each.start_ns), since_start(each.end_ns),
                          each.launch ? each.launch->kernel : "",
                          each.bytes_to_host + each.bytes_from_host, each.is_pageable});
  }
  return activities;
}

}  // namespace clinic
