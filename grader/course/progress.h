#pragma once

#include <optional>
#include <string>
#include <vector>

#include "course/course.h"
#include "score/result.h"

namespace clinic {

/// Where the learner stands on one lesson.
struct Standing {
  /// The verdict on the file as it is now, or "not_started", or "edited" if it has none yet.
  std::string status;
  std::optional<double> score;
  std::optional<double> speedup;
  bool star = false;

  [[nodiscard]] bool passed() const { return status == name_of(Status::passed); }
};

/// One grading of the learner's own file.
struct Attempt {
  std::string lesson;
  std::string source_hash;
  std::int64_t unix_time = 0;
  Status status = Status::grader_error;
  std::optional<double> score;
  std::optional<double> speedup;
  std::optional<double> seconds;
  bool star = false;
};

/// The learner's attempts, kept in .clinic/progress.json in the course.
class Progress {
 public:
  /// Throws InputError, and leaves the file alone, if it is damaged or from a newer grader.
  explicit Progress(const Course& course);

  [[nodiscard]] Standing standing(const Lesson& lesson) const;

  /// The first lesson that is not passed; null when all are.
  [[nodiscard]] const Lesson* current() const;

  /// Adds to the file, keeping what other graders have added meanwhile.
  void record(const Result& result);

 private:
  const Course* course_;
  fs::path file_;
  std::vector<Attempt> attempts_;
};

}  // namespace clinic
