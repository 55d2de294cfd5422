#pragma once

#include <string>
#include <vector>

#include "gradebook/gradebook.h"

namespace clinic {

/// Throws InputError if writing a class's results to this folder would replace somebody's files.
void require_own_folder(const Records& records, const std::vector<fs::path>& inputs);

/// Adds the problems that the instructor's LMS files will have, and throws if they cannot be used.
void check_sheets(Gradebook& book, const ClassOptions& options);

/// Writes every output.
/// @return grades.json's object, with the `changes` since it was last written
Json publish(const Gradebook& book, const Records& records, const ClassOptions& options);

}  // namespace clinic
