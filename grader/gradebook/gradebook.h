#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "class/course_file.h"
#include "class/overrides.h"
#include "class/records.h"

namespace clinic {

/// One student's standing in one lesson.
struct Mark {
  const Lesson* lesson = nullptr;
  double weight = 0;
  /// A result's status, or "pending", "stale", "ambiguous", "refused", "overridden" or "excused".
  std::string status = "pending";
  std::string message{};  ///< Why, where no result says it.
  std::optional<HandedFile> file{};
  std::shared_ptr<const Result> result{};
  double late_percent = 0;
  std::optional<double> score{};  ///< Of the weight. Nothing, and never 0, while it is unresolved.
  std::string note{};             ///< The instructor's.
  std::vector<Flag> flags{};
  std::vector<std::string> same_as{};  ///< Classmates' ids.

  /// What a GPU must grade for it, if anything.
  [[nodiscard]] std::optional<Job> job() const;
};

struct Grade {
  Handin student;
  bool excused = false;
  std::vector<Mark> marks;

  /// Nothing if the student is excused, or any mark is unresolved.
  [[nodiscard]] std::optional<double> total() const;
  [[nodiscard]] bool is_unresolved() const { return !excused && !total(); }
  [[nodiscard]] bool is_late() const;
};

/// A class's grades: a pure function of its records and its instructor's files.
struct Gradebook {
  std::string title;
  std::string layout;
  std::string gpu;
  std::vector<WeightedLesson> lessons;
  std::vector<Grade> grades;
  std::vector<std::string> problems;
  std::set<Job> pending;  ///< What grading has yet to have its say on.

  /// Settles who is in the class, and which file each is graded on. It needs no results.
  static Gradebook draw_up(const Course& course, Download download, const ClassOptions& options,
                           const fs::path& overrides_file);

  /// Adds the results that there are, and the scores and flags that follow.
  void fill_in(const Records& records);

  /// Each once, lesson by lesson.
  [[nodiscard]] std::vector<Job> jobs() const;
  [[nodiscard]] double most_points() const;
};

/// "1042 (Ada Sample)"
std::string label_of(const Handin& student);

/// With at most two decimals: "7.5", "10".
std::string format_points(double points);

}  // namespace clinic
