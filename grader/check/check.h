#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "check/station.h"
#include "score/result.h"

namespace clinic {

/// A kernel to grade.
struct Submission {
  std::string shown_path;
  std::optional<std::string> text;  ///< Nothing if the file is missing.

  static Submission from_file(const fs::path& file);
};

enum class Stage : std::uint8_t { compiling, testing, timing };

/// When the simulator is used.
enum class Simulate : std::uint8_t {
  never,
  as_needed,  ///< With no GPU, or in place of sanitizers that do not work.
  always,
};

struct CheckOptions {
  std::uint64_t seed = fresh_seed();
  bool zero_outputs = false;         ///< Grades as if solve() had written zeros first.
  Stage last_stage = Stage::timing;  ///< A kernel that gets past an earlier one is `not_timed`.
  bool every_sanitizer = false;      ///< Even those that the kernel gives nothing to look at.
  bool hurried = false;  ///< Gives up on a slow case early, for a caller who will try it again.
  Simulate simulate = Simulate::never;
  std::function<void(const std::string&)> on_stage = [](const std::string&) {};

  static std::uint64_t fresh_seed();
};

/// The whole way from a file to its verdict. A fault of ours is a `grader_error`, not an exception.
Result check(const Station& station, const Lesson& lesson, const Submission& submission,
             const CheckOptions& options);

/// A result that names what was to be graded, and has no verdict yet.
Result blank_result(const Lesson& lesson, const Submission& submission, std::uint64_t seed);

}  // namespace clinic
