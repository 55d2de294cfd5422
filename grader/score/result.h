#pragma once

#include <optional>
#include <string>
#include <vector>

#include "score/status.h"
#include "score/timing.h"

namespace clinic {

struct CaseCount {
  int passed = 0;
  int failed = 0;
  int total = 0;
};

/// What an appeal needs.
struct Provenance {
  std::string file;
  std::string source_hash;
  std::string lesson_hash;
  std::uint64_t seed = 0;
  std::string grader_version;
  std::string gpu;
  std::string driver;
  std::string toolkit;
  std::string sandbox;
};

/// One grading of one file: the record that everything downstream reads.
struct Result {
  std::string lesson;
  Status status = Status::grader_error;
  std::optional<double> score;
  double points = 0;
  std::optional<double> speedup;
  std::optional<double> target;
  std::string message;

  bool star = false;
  bool calibrated = false;  ///< Whether the target follows the plain cure on this GPU.
  bool simulated = false;   ///< Whether it ran on the simulator in place of a GPU.
  CaseCount cases;
  std::string sanitizers = "not_run";  ///< Or "clean", "failed", "unavailable".
  std::vector<std::string> sanitizer_tools;
  std::optional<Timing> timing;
  std::vector<std::string> notes;
  std::vector<std::string> flags;  ///< Reasons for an instructor to look, by name.
  std::string warnings;            ///< The compiler's.
  std::string output;              ///< What the learner's code printed.
  Provenance provenance;

  void fail(const Failure& failure) {
    status = failure.status;
    message = failure.message;
    score = is_graded(status) ? std::optional(0.0) : std::nullopt;
  }
};

}  // namespace clinic
