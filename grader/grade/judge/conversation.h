#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "course/launch_rule.h"
#include "judge/benchmark.h"
#include "judge/worker_session.h"
#include "protocol/messages.h"
#include "result/result_json.h"
#include "sandbox/process.h"

// The grader sends a judge a CasesJob, which is answered once its worker's process has started. An
// empty message then lets the worker use the GPU, and is answered once it is ready. Programs are
// answered by a CasesReport, and then perhaps a TimingJob by a TimingReport.

namespace clinic {

/// With this as its only argument, a judge talks to the grader instead of printing.
constexpr const char* kServeFlag = "--serve-grader";

CLINIC_JSON(LaunchRule, blocks_per_multiprocessor, threads_per_block)
CLINIC_JSON(Capacity, multiprocessors, bytes)
CLINIC_JSON(WorkerSession::Slot, address, bytes)
CLINIC_JSON(WorkerSession::State, session, slots)

/// What a judge runs, and on which kind of worker.
enum class CasesMode : std::uint8_t {
  full,     ///< Every case on a GPU. A TimingJob may follow.
  loaded,   ///< No case, for a kernel that has passed them in another worker. A TimingJob follows.
  control,  ///< One small checked call on a GPU, to see that the machine works.
  sanitized,      ///< The small cases on a GPU, under a tool.
  profiled,       ///< One unchecked call at the benchmark's size on a GPU, under a tool.
  traced,         ///< A few such calls with no tool, and the activities of the last.
  simulated,      ///< The small cases on the simulator.
  hazards,        ///< The same within a few seconds, and past any failure that is not a hazard.
  sampled,        ///< A few blocks of one unchecked call at the benchmark's size, on the simulator.
  counted,        ///< All of such a call, with the simulator's counts.
  counted_whole,  ///< The same, with no launch cut short or skipped.
};

/// The simulator runs no larger case.
constexpr std::size_t kLargestSimulatedBytes = std::size_t{2} << 20;
/// Nor do the sanitizers.
constexpr std::size_t kLargestSanitizedBytes = std::size_t{256} << 10;

constexpr bool is_on_simulator(CasesMode mode) { return mode >= CasesMode::simulated; }

constexpr bool is_counted(CasesMode mode) { return mode >= CasesMode::counted; }
constexpr bool is_timed_next(CasesMode mode) { return mode <= CasesMode::loaded; }

/// How long one call of solve() may take in a test case.
constexpr double kCaseSeconds = 10;

struct CasesJob {
  Command worker;
  Card card;
  CasesMode mode = CasesMode::full;
  std::uint64_t seed = 0;
  std::size_t heap_bytes = 0;
  std::optional<LaunchRule> launch_rule;
  std::vector<std::string> refused_library_kernels{};
  std::vector<std::string> private_prefixes{};  ///< As Lesson::private_prefixes() gives them.
  bool end_to_end = false;
  bool zero_outputs = false;
  double case_seconds = kCaseSeconds;
  std::optional<Capacity> capacity{};  ///< What a single call is sized by, if not by the card.
  std::optional<std::size_t> largest_bytes{};  ///< Larger cases are left out.
  /// Saves memory. A worker that is timed keeps them, so that its times are those of any program.
  bool drop_stacks = false;
};
CLINIC_JSON(CasesJob, worker, card, mode, seed, heap_bytes, launch_rule, refused_library_kernels,
            private_prefixes, end_to_end, zero_outputs, case_seconds, capacity, largest_bytes,
            drop_stacks)

/// Paths of shared objects.
struct Programs {
  std::string tests;   ///< The lesson's test.cpp, for the judge.
  std::string kernel;  ///< For the worker.
};
CLINIC_JSON(Programs, tests, kernel)

struct CasesReport {
  CaseCount cases;
  std::optional<Failure> failure;
  std::string output;
  std::vector<std::string> left_out{};  ///< The cases that were too large for the tool.
  CallCounts counts{};
  std::size_t failing_bytes = 0;  ///< Of the case that `failure` is from.
  Work traced_call{};
};
CLINIC_JSON(CasesReport, cases, failure, output, left_out, counts, failing_bytes, traced_call)

/// It is followed by the channel of the worker that holds the course's kernels.
struct TimingJob {
  WorkerSession::State worker;
  std::size_t free_bytes = 0;  ///< Of the card, which the problem is sized by.
  std::size_t baseline = 0;    ///< A module of that worker, as the peers are.
  std::map<std::string, std::size_t> peers;
  Scoring scoring;  ///< Says how much precision the verdict needs.
};
CLINIC_JSON(TimingJob, worker, free_bytes, baseline, peers, scoring)

struct TimingReport {
  std::optional<Failure> failure;
  Timing timing;
  WorkerSession::State worker{};  ///< As the timing has left it.
};
CLINIC_JSON(TimingReport, failure, timing, worker)

}  // namespace clinic
