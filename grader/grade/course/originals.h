#pragma once

#include <array>
#include <vector>

#include "course/lesson.h"

namespace clinic {

/// In a copy of the course, what `init` or `update` last wrote there.
constexpr const char* kListOfFiles = "grader/files.json";

/// A lesson's files as they were given to the learner, who is measured against them.
class Originals {
 public:
  static constexpr std::array kFileNames{"lesson.h", "baseline.cu", "test.cpp"};
  /// In a copy from `init` or `handout`. It has a folder for each lesson's id.
  static constexpr const char* kFolder = "grader/originals";

  /// @param installed_course whose lessons are the originals, for a course that keeps none
  Originals(const Lesson& lesson, const fs::path& installed_course);

  /// Those that were edited or deleted. None if the lesson is the user's own.
  [[nodiscard]] std::vector<fs::path> edited_files() const;
  /// Those, and if there are any, also the files of an older release, which would not fit them.
  [[nodiscard]] std::vector<fs::path> files_to_restore() const;
  /// @param file one of the lesson's
  [[nodiscard]] fs::path original_of(const fs::path& file) const {
    return folder_ / file.filename();
  }

 private:
  [[nodiscard]] std::vector<fs::path> differing_files(bool allow_older) const;

  const Lesson* lesson_;
  fs::path folder_;
};

/// Whether the user of this copy is the lesson's author, and so may change any of its files.
bool is_own_lesson(const fs::path& course_root, const std::string& id);
/// Returns the file that records it.
fs::path make_own_lesson(const Lesson& lesson);

}  // namespace clinic
