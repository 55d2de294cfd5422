#pragma once

#include <string>
#include <vector>

#include "course/course.h"
#include "intake/handin.h"

namespace clinic {

/// A kernel file among a student's things, or something in its place that could not be read.
struct Found {
  HandedFile file;
  std::string own_path;  ///< As the student named it, without the LMS's additions.
  std::string refusal{};
};

/// `.cu` in any letter case, also with the `.txt` that Windows adds.
bool is_kernel_name(const std::string& name);

/// Whether an operating system or a tool made this file or folder, and not a person.
bool is_litter(const std::string& name);

/// Whether a student's folder of this name cannot hold their kernels: a build, say.
bool is_passed_over(const std::string& folder);

/// Tells which lesson each kernel file is for.
class Matcher {
 public:
  explicit Matcher(const Course& course);

  /// Files what was found under the hand-in's candidates, strays, outranked and refusals.
  /// @return the paths of what belongs to none of them
  std::vector<std::string> sort_into(Handin& handin, const std::vector<Found>& found) const;

 private:
  [[nodiscard]] const Lesson* lesson_named_in(const std::string& file_name) const;
  [[nodiscard]] std::optional<std::string> repository_of(const std::string& path) const;

  std::map<std::string, const Lesson*> by_letters_;
  std::map<std::string, const Lesson*> by_id_;
};

}  // namespace clinic
