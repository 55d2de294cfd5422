#pragma once

#include "course/starters.h"
#include "gradebook/gradebook.h"

// Which lessons a class is graded on, and whether a download is of that homework at all.

namespace clinic {

/// Those that the options or the course file name, or else those that anyone worked on. Throws
/// InputError if the names seem to be of another homework.
std::vector<WeightedLesson> lessons_set(const Course& course, const ClassOptions& options,
                                        const CourseFile& settings, Download& download);

/// Throws InputError if a new download seems to be of another homework than the class in `records`,
/// whose overrides and earlier files it would inherit.
/// @param book the class as it would be with that download
void require_same_homework(const Course& course, const Records& records, const Download& download,
                           const Gradebook& book);

}  // namespace clinic
