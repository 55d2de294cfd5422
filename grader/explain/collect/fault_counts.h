#pragma once

#include "check/check.h"
#include "collect/finding_json.h"
#include "course/counted_fault.h"
#include "profile/simulated.h"

namespace clinic {

/// Of one call on a small problem. Throws std::runtime_error, with the reason, if the simulator
/// cannot run that.
CallCounts simulated_counts(const GradingHost& host, const Lesson& lesson, const Source& source,
                            std::uint64_t seed);

/// What a call's counts show.
struct CountedCall {
  Profile longest;
  Diagnosis diagnosis;
  bool has_stack = false;
};

CountedCall diagnose_counts(const GradingHost& host, const Source& source, const CallCounts& call);

/// A kernel's counts beside its starter's, which stand in for a timing where there is no GPU.
struct FaultCounts {
  CountedFault fault = CountedFault::remains;
  std::vector<Figure> figures;
  std::map<std::string, double> limits_missed{};  ///< Of the lesson's `counts_at_most`.
};

CLINIC_JSON(FaultCounts, fault, figures, limits_missed)

/// Counts kernels of one lesson on the simulator.
class FaultCounter {
 public:
  FaultCounter(const GradingHost& host, const Lesson& lesson) : host_(&host), lesson_(&lesson) {}

  /// Nothing unless the simulator found the kernel right. If it cannot count it, a note in the
  /// result says why.
  std::optional<FaultCounts> count(const Submission& submission, Result& result);

 private:
  struct Run {
    Profile profile;
    std::vector<std::string> faults;  ///< Those of the lesson's that it has.
  };

  [[nodiscard]] Run run(const Source& source) const;
  [[nodiscard]] FaultCounts beside_starter(const Source& source);

  const GradingHost* host_;
  const Lesson* lesson_;
  std::optional<Run> starter_;
};

}  // namespace clinic
