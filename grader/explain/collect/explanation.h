#pragma once

#include "check/check.h"
#include "collect/finding_json.h"
#include "profile/simulated.h"

namespace clinic {

struct HotLine {
  int line = 0;
  double share = 0;  ///< Of the warps' time.
};

/// Why a kernel is as slow as it is.
struct Explanation {
  std::string lesson;
  std::string source_hash;
  std::string
      evidence;  ///< The best that there was: "counters", "simulation", "timing" or "compiler".
  std::string kernel;  ///< The launch that was profiled.
  std::string limit;
  std::vector<Finding> findings;
  std::vector<Figure> figures;
  std::vector<Figure> stalls;
  std::vector<HotLine> hot_lines;
  std::vector<LineCounts> lines;  ///< Simulated, as are the accesses.
  AccessPair accesses;
  std::vector<std::string> notes;
};

CLINIC_JSON(HotLine, line, share)
CLINIC_JSON(LineCounts, line, instructions, active_lanes, sectors_a_request, bank_conflicts,
            local_bytes)
CLINIC_JSON(WarpAccess, line, is_shared, is_store, bytes, offsets)
CLINIC_JSON(AccessPair, baseline, learner)
CLINIC_JSON(Explanation, lesson, source_hash, evidence, kernel, limit, findings, figures, stalls,
            hot_lines, lines, accesses, notes)

/// From two calls' counters, as parse_profiles() gives them. Its lesson and source are left for the
/// caller to name.
/// @param least_bytes that the problem must move through DRAM, or 0 if that is not known
Explanation explain_counters(const std::vector<Profile>& baselines,
                             const std::vector<Profile>& learners, double least_bytes = 0);

struct ExplainOptions {
  std::optional<fs::path> keep_report;
  std::function<void(const std::string&)> on_stage = [](const std::string&) {};
};

/// Uses the best evidence that this host can give, for a source that compiles.
/// @param graded the verdict on that source
Explanation explain(const GradingHost& host, const Course& course, const Source& source,
                    const Result& graded, const ExplainOptions& options);

/// The id of the first lesson that teaches this fault's cure, or "".
std::string lesson_teaching(const Course& course, const std::string& fault);

/// Keeps the latest explanation of each lesson in the course's .clinic folder, for the report.
void remember(const Course& course, const Explanation& explanation);
/// Nothing unless it is of the learner's file as it is now.
std::optional<Explanation> recall(const Course& course, const Lesson& lesson);

}  // namespace clinic
