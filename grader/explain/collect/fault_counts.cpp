#include "collect/fault_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <ranges>
#include <set>

#include "check/simulation.h"
#include "rules/problem_rules.h"
#include "rules/suspects.h"

namespace clinic {
namespace {

/// Always the same, so that a count changes only when the kernel does.
constexpr std::uint64_t kCountedSeed = 1;

std::map<std::string, double> limits_missed_by(const std::vector<Figure>& figures,
                                               const Lesson& lesson) {
  std::map<std::string, double> missed;
  for (const auto& [name, multiple] : lesson.counts_at_most) {
    const auto figure = std::ranges::find(figures, name, &Figure::name);
    if (figure == figures.end()) {
      throw std::runtime_error(
          fmt::format("counts_at_most in {} names \"{}\", which is not among the starter's counts.",
                      shown_path(lesson.folder / "lesson.yaml"), name));
    }
    if (figure->learner.value_or(0) > multiple * figure->baseline.value_or(0))
      missed.emplace(name, multiple);
  }
  return missed;
}

/// Has ptxas's report only if these counts have local memory, since that costs another compile.
Listing listing_for(const GradingHost& host, const Source& source, const CallCounts& call) {
  const bool has_local_memory = std::ranges::any_of(call, [](const Counts& counts) {
    return std::ranges::count(counts.tallies, "LDL", &Tally::opcode) > 0;
  });
  if (has_local_memory) return host.compiler().list(source);
  return {source.name, read_file(ptx_beside(host.compiler().compile(source).module.value())), ""};
}

/// With the instructions of every kernel's longest launch.
Counts joined(const CallCounts& call) {
  Counts whole = call.front();
  for (const Counts& counts : call | std::views::drop(1))
    std::ranges::copy(counts.tallies, std::back_inserter(whole.tallies));
  return whole;
}

}  // namespace

CallCounts simulated_counts(const GradingHost& host, const Lesson& lesson, const Source& source,
                            std::uint64_t seed) {
  const fs::path module = host.compiler().compile(source).module.value();
  CasesReport report = Simulation(host, lesson, {tests_module(host, lesson), module}, seed).count();
  if (report.failure) throw std::runtime_error(report.failure->message);
  if (report.counts.empty()) throw std::runtime_error("no kernel was launched.");
  return std::move(report.counts);
}

CountedCall diagnose_counts(const GradingHost& host, const Source& source, const CallCounts& call) {
  Listing listing = listing_for(host, source, call);
  listing.file_name = call.front().file;
  std::vector<Profile> kernels;
  kernels.reserve(call.size());
  for (const Counts& counts : call)
    kernels.push_back(simulated_profile(counts, listing.has_stack(), host.architecture()));
  const auto minor = std::stable_partition(
      kernels.begin() + 1, kernels.end(),
      [](const Profile& each) { return each.share_of_time >= kLeastShareOfCall; });
  Diagnosis diagnosis = diagnose_problem({kernels.begin(), minor});
  // A lock or the heap can take most of the time in a kernel that does little of the work.
  for (const Profile& kernel : kernels) add_uncounted_suspects(listing, kernel, diagnosis.findings);
  // Kernels that share a function have each added its suspects.
  std::set<std::pair<std::string, int>> seen;
  std::erase_if(diagnosis.findings,
                [&](const Finding& each) { return !seen.emplace(each.name, each.line).second; });
  return {std::move(kernels.front()), std::move(diagnosis), listing.has_stack()};
}

FaultCounter::Run FaultCounter::run(const Source& source) const {
  const CallCounts counts = simulated_counts(*host_, *lesson_, source, kCountedSeed);
  const CountedCall call = diagnose_counts(*host_, source, counts);
  Run counted{simulated_profile(joined(counts), call.has_stack, host_->architecture()), {}};
  const std::vector<Finding>& findings = call.diagnosis.findings;
  std::ranges::copy_if(
      lesson_->bottleneck, std::back_inserter(counted.faults),
      [&](const std::string& name) { return std::ranges::count(findings, name, &Finding::name); });
  return counted;
}

FaultCounts FaultCounter::beside_starter(const Source& source) {
  const Source baseline = source_of_file(*lesson_, lesson_->baseline());
  std::future<Run> meanwhile;
  if (!source.has_text_of(baseline))
    meanwhile = std::async(std::launch::async, [&] { return run(source); });
  if (!starter_) starter_ = run(baseline);
  const Run& starter = *starter_;
  const Run own = meanwhile.valid() ? meanwhile.get() : starter;

  FaultCounts counts{CountedFault::not_countable, simulated_figures(starter.profile, own.profile)};
  if (starter.faults.empty() && lesson_->counts_at_most.empty()) return counts;
  counts.limits_missed = limits_missed_by(counts.figures, *lesson_);
  // In the starter's counts, another fault may hide the main one.
  const bool has_fault = std::ranges::any_of(own.faults, [&](const std::string& name) {
    return name == lesson_->bottleneck.front() || std::ranges::count(starter.faults, name) > 0;
  });
  counts.fault =
      has_fault || !counts.limits_missed.empty() ? CountedFault::remains : CountedFault::gone;
  return counts;
}

std::optional<FaultCounts> FaultCounter::count(const Submission& submission, Result& result) {
  if (!result.simulated || !result.is_right()) return std::nullopt;
  try {
    return beside_starter(source_for(*lesson_, submission.files.value()));
  } catch (const std::runtime_error& error) {
    result.notes.push_back(fmt::format("There are no simulated counts: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace clinic
