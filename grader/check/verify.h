#pragma once

#include <functional>
#include <vector>

#include "check/check.h"

namespace clinic {

/// One kernel of the course's self-test, and what must become of it.
struct Claim {
  const Lesson* lesson = nullptr;
  std::string name;  ///< "starter", "reference", "variants/plain.cu", "doing nothing", ...
  Submission submission;
  std::vector<Status> allowed;
  bool must_score_zero = false;
  bool zero_outputs = false;
  Result result;

  [[nodiscard]] bool holds() const;
};

/// The statuses that a kernel's `// expect: passed` line allows; none if it has no such line.
std::vector<Status> expected_statuses(const Submission& submission);

/// Throws InputError if the lesson lacks a reference, a plain cure or a variant's mark.
std::vector<Claim> claims_of(const Lesson& lesson);

/// Grades them all just as a learner's would be, several at a time.
void grade_claims(const Station& station, std::vector<Claim>& claims,
                  const std::function<void(const Claim&)>& on_graded);

}  // namespace clinic
