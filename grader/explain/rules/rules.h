#pragma once

#include "profile/profile.h"
#include "rules/finding.h"

namespace clinic {

/// A fault that costs less of the time is not reported.
constexpr double kLeastWeight = 0.15;
/// With more DRAM bytes for each that was asked for, the access's pattern is the fault.
constexpr double kMostDramBytesPerRequested = 1.3;
constexpr std::string_view kDebugBuild = "debug_build";

/// Reasons from the counters alone, and knows no lesson.
Diagnosis diagnose(const Profile& profile);

/// What one fault would cost a kernel. A rule need not ask whether that is much: a weight that is
/// small, or NaN, is dropped.
struct Evidence {
  double weight = 0;
  SourceLine line{};
  std::string text{};
  /// For an access that wastes half or more, whatever it costs: "Line 4 moves 8 sectors where ...".
  std::string waste{};
};

struct Rule {
  const char* name;
  Evidence (*apply)(const Profile&);
  std::vector<const char*> needs;  ///< Metrics, without which it is not checked.
  bool suits_simulator = false;
};

std::vector<Rule> launch_rules();
std::vector<Rule> memory_rules();
std::vector<Rule> arithmetic_rules();
std::vector<Rule> waiting_rules();

/// "88%"
std::string percent(double share);

/// "Line 14", or "The kernel" where the line is not known.
std::string line_name(int line);
inline std::string line_name(const SourceLine& line) { return line_name(line.number); }

/// The share of the time for which even the busiest unit has nothing to do.
inline double idleness(const Profile& profile) { return 1 - profile.busiest_unit().busy; }

/// For the simulator: the share of the work if it had these turns too. @see
/// Profile::share_of_work()
inline double share_with(const Profile& profile, double turns) {
  return 1 - (1 / (1 + profile.share_of_work(turns)));
}

}  // namespace clinic
