#pragma once

#include "gradebook/gradebook.h"

namespace clinic {

/// An upgrade's changes to a lesson cost no grade, and a hash cannot tell an instructor's from
/// them. This finds the instructor's by when the files were saved, and lists them as problems.
void list_unapplied_edits(Gradebook& book, const Records& records);

}  // namespace clinic
