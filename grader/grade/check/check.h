#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "check/compiled_lesson.h"
#include "judge/conversation.h"
#include "result/result.h"

namespace clinic {

/// A kernel to grade.
struct Submission {
  std::string shown_path;
  std::optional<KernelFiles> files;  ///< Nothing if the kernel file is missing.

  static Submission from_file(const fs::path& file);
};

/// When the simulator takes the GPU's place. It gives a second opinion beside a GPU in any case.
enum class Simulate : std::uint8_t {
  never,
  as_needed,  ///< With no GPU.
  always,
};

struct CheckOptions {
  std::uint64_t seed = fresh_seed();
  bool zero_outputs = false;      ///< Grades as if solve() had written zeros first.
  bool timed = true;              ///< If not, a right kernel is `not_timed`.
  bool every_sanitizer = false;   ///< Even those that the kernel gives nothing to look at.
  bool needs_exact_score = true;  ///< As in Scoring.
  double case_seconds = kCaseSeconds;
  Simulate simulate = Simulate::never;
  std::function<void(const std::string&)> on_stage = [](const std::string&) {};

  static std::uint64_t fresh_seed();
  [[nodiscard]] bool uses_gpu(const GradingHost& host) const {
    return host.card && simulate != Simulate::always;
  }
};

/// The whole way from a file to its verdict. A fault of ours is a `grader_error`, not an exception.
/// @param on_result is called before the workers are ended, which takes a moment
Result check(
    const GradingHost& host, const Lesson& lesson, const Submission& submission,
    const CheckOptions& options, const std::function<void(Result&)>& on_result = [](Result&) {});

/// A result that names what was to be graded, and has no verdict yet.
Result blank_result(const Lesson& lesson, const Submission& submission, std::uint64_t seed);

}  // namespace clinic
