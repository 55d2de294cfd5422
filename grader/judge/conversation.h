#pragma once

#include <map>
#include <optional>
#include <string>

#include "sandbox/process.h"
#include "score/result_json.h"

// The grader sends a judge its Setup, so that CUDA can start while nvcc still runs. Then come a
// CasesJob, answered by a CasesReport, and perhaps a TimingJob, answered by a TimingReport.

namespace clinic {

/// With this as its only argument, a judge talks to the grader instead of printing.
constexpr const char* kServeFlag = "--serve-grader";

struct Setup {
  Command worker;
  Card card;
  std::uint64_t seed = 0;
  std::size_t heap_bytes = 0;
  bool sanitized = false;
  bool zero_outputs = false;
  bool eager = false;  ///< Start the baseline's worker now, though it may not be needed.
};
CLINIC_JSON(Setup, worker, card, seed, heap_bytes, sanitized, zero_outputs, eager)

struct CasesJob {
  std::string module;
  std::string baseline;
};
CLINIC_JSON(CasesJob, module, baseline)

struct CasesReport {
  CaseCount cases;
  std::optional<Failure> failure;
  std::string output;
};
CLINIC_JSON(CasesReport, cases, failure, output)

struct TimingJob {
  std::map<std::string, std::string> peers;  ///< Trusted modules, by the name to report.
};
CLINIC_JSON(TimingJob, peers)

struct TimingReport {
  std::optional<Failure> failure;
  Timing timing;
};
CLINIC_JSON(TimingReport, failure, timing)

}  // namespace clinic
