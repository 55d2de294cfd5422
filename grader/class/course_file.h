#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/course.h"
#include "intake/handin.h"

namespace clinic {

struct Setting;

struct LatePolicy {
  std::optional<Moment> due;  ///< Without it, Canvas's own mark decides.
  double grace_minutes = 0;
  double percent = 0;          ///< Lost by any late file,
  double percent_per_day = 0;  ///< and for each day or part of one.

  /// The share of its score that a file loses, in per cent. Throws InputError where the download
  /// does not say enough.
  [[nodiscard]] double penalty(const HandedFile& file, const std::string& layout,
                               double extension_days) const;
};

struct WeightedLesson {
  const Lesson* lesson = nullptr;
  double weight = 0;
};

/// What an instructor has set for an assignment.
struct CourseFile {
  std::string title = "Kernel Clinic";
  std::vector<WeightedLesson> lessons;
  std::optional<LatePolicy> late;

  static CourseFile read(const fs::path& file, const Course& course);
};

/// The lesson that a setting is named after.
const Lesson& lesson_of(const Setting& setting, const Course& course);

}  // namespace clinic
