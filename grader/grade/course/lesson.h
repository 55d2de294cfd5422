#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compile/needed_architecture.h"
#include "course/launch_rule.h"
#include "result/ladder.h"
#include "result/score.h"
#include "support/files.h"

namespace clinic {

/// A lesson's two folders, and what its lesson.yaml says.
struct Lesson {
  std::string id;  ///< The folder's name: "02-coalescing".
  fs::path course_root{};
  fs::path folder{};
  fs::path solution_folder{};  ///< Need not exist: a class handout has none.

  std::string title{};
  int part = 0;  ///< Set in stock lessons past the first part, which yield to a user's own.
  bool has_lost_its_number = false;  ///< To a lesson of the user's.
  double points = 0;
  Scoring scoring{};
  std::vector<LadderStep> ladder{};
  bool end_to_end = false;  ///< Whether copies, gaps and the host's work are timed too.
  std::size_t heap_bytes = 0;
  NeededArchitecture needed_architecture{};
  std::optional<LaunchRule> launch_rule{};
  /// Parts of the names of CUB's and Thrust's kernels that would be the whole answer.
  std::vector<std::string> refused_library_kernels{};
  std::vector<std::string> bottleneck{};
  /// By the name of a simulated figure: the most that a cure has, as a multiple of the starter's.
  std::map<std::string, double> counts_at_most{};
  std::vector<std::string> hints{};
  /// The file names of variants that cure nothing, which a learner may see before passing.
  std::vector<std::string> tempting_variants{};

  /// Whether a lesson's folder may have this name.
  static bool is_id(const std::string& name);

  /// Throws InputError, naming the file and the setting, if the lesson is malformed.
  static Lesson load(const fs::path& course_root, const fs::path& folder);

  [[nodiscard]] int number() const { return std::stoi(id); }
  /// What to type for it in a command: its number, where that finds it.
  [[nodiscard]] std::string short_name() const {
    return has_lost_its_number ? id : std::to_string(number());
  }
  /// The id less its number: "coalescing".
  [[nodiscard]] std::string name() const { return id.substr(id.find('-') + 1); }
  [[nodiscard]] bool collides_with(const Lesson& other) const {
    return number() == other.number() || name() == other.name();
  }
  [[nodiscard]] bool yields_to(const Lesson& other) const {
    return part > 0 && other.part == 0 && collides_with(other);
  }
  [[nodiscard]] bool is_private() const {
    return folder.parent_path() == course_root / "private/lessons";
  }
  /// "fill_the_gpu.cu"
  [[nodiscard]] std::string file_name() const;

  [[nodiscard]] fs::path learner_file() const { return folder / file_name(); }
  [[nodiscard]] fs::path baseline() const { return folder / "baseline.cu"; }
  [[nodiscard]] fs::path header() const { return folder / "lesson.h"; }
  [[nodiscard]] fs::path tests() const { return folder / "test.cpp"; }
  [[nodiscard]] fs::path costs() const { return folder / "costs.json"; }
  /// An instructor's further cases. Need not exist.
  [[nodiscard]] fs::path private_tests() const {
    return course_root / "private/tests" / (id + ".cpp");
  }
  /// The course's files that these sources include, directly or not, other than lesson.h.
  [[nodiscard]] std::vector<fs::path> headers_of(std::vector<fs::path> sources) const;
  /// The prefixes under which those instantiate cases, which may be cases of test.cpp.
  [[nodiscard]] std::vector<std::string> private_prefixes() const;
  [[nodiscard]] fs::path reference() const { return solution_folder / file_name(); }
  [[nodiscard]] fs::path plain_cure() const { return solution_folder / "variants/plain.cu"; }
  [[nodiscard]] std::vector<fs::path> variants() const;
  [[nodiscard]] std::vector<fs::path> wrong_kernels() const;
  /// Where a handout keeps the tempting variants, from its root. Class grading does not look there.
  [[nodiscard]] fs::path handed_out_variants() const { return fs::path("grader/variants") / id; }
  /// Throws InputError if one of them is missing.
  [[nodiscard]] std::vector<fs::path> tempting_variant_files() const;

  [[nodiscard]] std::string starter_hash() const;
  [[nodiscard]] std::string cure_hash() const;
  /// Whether the plain cure has this hash. A handout cannot tell, and was checked when it was made.
  [[nodiscard]] bool has_cure(const std::string& hash) const;
  /// Covers what a speedup depends on besides the kernel: the interface, tests and baseline.
  [[nodiscard]] std::string problem_hash() const;
  /// Covers all that a verdict depends on: also private tests, threshold, rules and plain cure.
  [[nodiscard]] std::string hash() const;
  /// The files that hash() covers. They need not all exist.
  [[nodiscard]] std::vector<fs::path> verdict_files() const;
};

}  // namespace clinic
