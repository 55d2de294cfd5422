#pragma once

#include <map>
#include <optional>
#include <string>

#include "course/launch_rule.h"
#include "judge/benchmark.h"
#include "judge/workbench.h"
#include "protocol/messages.h"
#include "sandbox/process.h"
#include "score/result_json.h"

// The grader sends a judge a CasesJob, answered by a CasesReport, and then perhaps a TimingJob,
// answered by a TimingReport.

namespace clinic {

/// With this as its only argument, a judge talks to the grader instead of printing.
constexpr const char* kServeFlag = "--serve-grader";

CLINIC_JSON(LaunchRule, blocks_per_multiprocessor, threads_per_block)
CLINIC_JSON(Capacity, multiprocessors, bytes)
CLINIC_JSON(Workbench::Slot, address, bytes)
CLINIC_JSON(Workbench::State, session, modules, slots)

struct CasesJob {
  Command worker;
  Card card;
  std::string module;
  std::string baseline;
  std::uint64_t seed = 0;
  std::size_t heap_bytes = 0;
  std::optional<LaunchRule> launch_rule;
  bool sanitized = false;
  bool zero_outputs = false;
  bool profiled = false;   ///< In place of the cases, one unchecked call at the benchmark's size.
  bool hurried = false;    ///< A case gets little time, since a timeout will be tried again.
  bool borrows = false;    ///< The TimingJob is to bring a worker for the course's kernels.
  bool simulated = false;  ///< The worker is the simulator.
  std::optional<Capacity> capacity{};  ///< What a profiled call is sized by, if not by the card.
};
CLINIC_JSON(CasesJob, worker, card, module, baseline, seed, heap_bytes, launch_rule, sanitized,
            zero_outputs, profiled, hurried, borrows, simulated, capacity)

struct CasesReport {
  CaseCount cases;
  std::optional<Failure> failure;
  std::string output;
  std::vector<std::string> left_out{};  ///< The cases that were too large for the tool.
  Counts counts{};
};
CLINIC_JSON(CasesReport, cases, failure, output, left_out, counts)

struct TimingJob {
  std::map<std::string, std::string> peers;  ///< Trusted modules, by the name to report.
  Scoring scoring;
  std::optional<Workbench::State> lent{};  ///< If so, that worker's channel follows.
};
CLINIC_JSON(TimingJob, peers, scoring, lent)

struct TimingReport {
  std::optional<Failure> failure;
  Timing timing;
  std::optional<Workbench::State> returned{};  ///< Of the lent worker.
};
CLINIC_JSON(TimingReport, failure, timing, returned)

}  // namespace clinic
