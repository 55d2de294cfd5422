#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/ladder.h"
#include "result/status.h"
#include "result/timing.h"

namespace clinic {

struct CaseCount {
  int passed = 0;
  int failed = 0;
  int total = 0;
};

/// Whether the kernel was found right, and by what.
enum class FoundRight : std::uint8_t { no, by_simulator, by_gpu };

/// What came of looking for races and bad accesses.
enum class SanitizerState : std::uint8_t { not_run, clean, failed, unavailable };

enum class SanitizerTool : std::uint8_t { memcheck, racecheck, synccheck, simulator };

/// A reason for an instructor to look.
enum class Flag : std::uint8_t {
  beats_floor,
  beats_reference,
  no_effect,  ///< Only in results of release 0.1, which then graded correctness alone.
  same_as_classmate,
  same_as_solution,
};

/// As JSON spells them.
std::string name_of(SanitizerState state);
std::string name_of(SanitizerTool tool);

/// What an appeal needs.
struct Provenance {
  std::string file;
  std::string source_hash;
  std::string lesson_hash;
  std::uint64_t seed = 0;
  std::string grader_version;
  std::string gpu;  ///< Empty unless it was graded for a GPU.
  std::string driver;
  std::string toolkit;
  std::string sandbox;
  int architecture = 0;  ///< That it was compiled for: 90 for sm_90, or 0 if unknown.
};

/// Where a grading's time went.
struct StageSeconds {
  double compiling = 0;
  double waiting = 0;   ///< In queues, and for the GPU.
  double starting = 0;  ///< Until the workers were ready, beyond what overlapped with compiling.
  double cases = 0;
  double hazards = 0;  ///< For the sanitizers and the simulator.
  double timing = 0;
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
  Cause cause = Cause::unknown;
  std::string private_case;  ///< Its name, if the message tells of a case of private/tests.
  FoundRight found_right = FoundRight::no;

  std::optional<Rung> rung;
  bool star = false;
  bool calibrated = false;  ///< Whether the target follows the plain cure on this GPU.
  bool simulated = false;   ///< Whether it ran on the simulator in place of a GPU.
  CaseCount cases;
  SanitizerState sanitizers = SanitizerState::not_run;
  std::vector<SanitizerTool> sanitizer_tools;    ///< Those that looked.
  std::optional<std::string> sanitizer_problem;  ///< Why compute-sanitizer could not look.
  std::optional<Timing> timing;
  std::vector<std::string> notes;
  std::vector<Flag> flags;
  std::string warnings;  ///< The compiler's.
  std::string output;    ///< What the learner's code printed.
  Provenance provenance;
  StageSeconds stage_seconds;

  [[nodiscard]] bool is_right() const { return found_right != FoundRight::no; }
  [[nodiscard]] bool was_checked_by(SanitizerTool tool) const {
    return std::ranges::count(sanitizer_tools, tool) > 0;
  }

  /// Ends the grading with no points. A kernel that only could not be timed stays right.
  void fail(const Failure& failure) {
    status = failure.status;
    message = failure.message;
    cause = failure.cause;
    private_case = failure.private_case;
    score = is_graded(status) ? std::optional(0.0) : std::nullopt;
    if (is_graded(status) || status == Status::grader_error) found_right = FoundRight::no;
  }
};

}  // namespace clinic
