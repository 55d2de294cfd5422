#pragma once

#include <string>
#include <vector>

#include "gradebook/gradebook.h"

// Grades as CSV. An unresolved student has an empty cell in ours, and no row in an LMS's, where an
// empty cell could wipe a grade.

namespace clinic {

struct Sheet {
  std::string csv;
  std::vector<std::string>
      problems{};  ///< Graded students for whom the instructor's file has no row.
};

std::string plain_sheet(const Gradebook& book);

/// One column of the instructor's export, filled in; or with no export, a new assignment.
Sheet canvas_sheet(const Gradebook& book, const ClassOptions& options);

/// The instructor's grading worksheet, filled in.
Sheet moodle_sheet(const Gradebook& book, const ClassOptions& options);

}  // namespace clinic
