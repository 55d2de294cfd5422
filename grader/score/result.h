#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/device.h"
#include "score/status.h"

namespace clinic {

struct Measurement {
  double seconds = 0;    ///< As a rule, the median.
  double precision = 0;  ///< How far the true value may lie from it, as a share of it.
  std::size_t samples = 0;
};

/// Everything that was timed in one grading, interleaved on one GPU.
struct Timing {
  static constexpr const char* kPlainCure = "plain";
  static constexpr const char* kReference = "reference";

  std::size_t size = 0;
  double bytes = 0;         ///< The fewest that the problem must move.
  double operations = 0;    ///< The fewest floating-point operations.
  std::string unit;         ///< The arithmetic unit that does most of the work,
  double instructions = 0;  ///< and the fewest that it must execute, counted for each thread.
  Measurement learner;
  Measurement baseline;
  std::map<std::string, Measurement> peers;  ///< The plain cure and the reference, if at hand.
  double copy_bytes_per_second = 0;          ///< Bytes read plus bytes written.
  double peak_operations_per_second = 0;     ///< The card's rating in single precision.
  double host_seconds = 0;                   ///< By the judge's clock, beyond the GPU time.
  double host_allowance = 0;
  double stolen_share = 0;  ///< Of the GPU's time, by other processes.
  bool approximate = false;
  std::vector<Launch> launches;
};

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
