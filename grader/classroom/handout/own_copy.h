#pragma once

#include "course/course.h"
#include "handout/course_files.h"

namespace clinic {

/// Fills a new or empty folder with the course, as it is before any work, and a `./grade` that
/// starts this grader. Throws InputError for any other folder, unless an earlier call left it
/// unfinished.
void make_own_copy(const Course& course, const fs::path& grader, const fs::path& folder,
                   bool with_private);

/// Whether make_own_copy() of any release made this course.
bool is_own_copy(const Course& course);

/// Gives such a copy the files of `course`. Kernels, progress and the user's own lessons stay.
/// Throws InputError if one of those lessons has the number or the name of a new one.
Spared update_own_copy(const Course& course, const fs::path& grader, const Course& copy);

}  // namespace clinic
