#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "course/course.h"
#include "intake/handin.h"

namespace clinic {

struct LessonOverride {
  std::string file;
  std::optional<double> percent;
  std::string note;
};

/// What an instructor has decided for one student.
struct Override {
  double extension_days = 0;
  bool late_excused = false;
  bool excused = false;
  std::map<std::string, LessonOverride> lessons;  ///< By id.
};

/// Each student's, by id: what the file says of their group, and over that what it says of them.
std::map<std::string, Override> read_overrides(const fs::path& file, const Course& course,
                                               const std::vector<Handin>& students);

/// The student with this id, or else the members of this group.
std::vector<const Handin*> students_called(const std::string& name,
                                           const std::vector<Handin>& students);

/// A file that overrides nothing, and shows how.
std::string_view overrides_template();

}  // namespace clinic
