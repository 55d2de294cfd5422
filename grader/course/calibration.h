#pragma once

#include <map>
#include <optional>
#include <string>

#include "course/lesson.h"
#include "score/result.h"

namespace clinic {

/// What a lesson's solutions gain on one model of GPU, for copies of the course that lack them.
struct Calibration {
  std::string problem_hash;
  std::map<std::string, double> speedups;  ///< By the names of Timing::peers.

  /// From a timing that had the solutions in it.
  static Calibration of(const Lesson& lesson, const Timing& timing);

  /// Nothing if there is none for this GPU, or if the lesson has changed since.
  static std::optional<Calibration> find(const Lesson& lesson, const std::string& gpu);

  /// Adds it to this GPU's file, which it returns.
  [[nodiscard]] fs::path save(const Lesson& lesson, const std::string& gpu) const;

  /// Gives a timing the peers that it lacks, in proportion to its baseline and with no samples.
  void complete(Timing& timing) const;
};

}  // namespace clinic
