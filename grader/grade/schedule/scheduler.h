#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/check.h"

namespace clinic {

/// One kernel among many, and its latest result.
struct GradingJob {
  const Lesson* lesson = nullptr;
  Submission submission{};
  CheckOptions options{};
  Result result{};
  bool alone = false;  ///< Whether it had the GPU to itself throughout.
  bool doubted =
      false;  ///< Whether other jobs may have caused the result. If so, it is graded alone.
};

template <class Jobs>
std::vector<GradingJob*> addresses_of(Jobs& jobs) {
  std::vector<GradingJob*> addresses;
  addresses.reserve(jobs.size());
  for (GradingJob& job : jobs) addresses.push_back(&job);
  return addresses;
}

/// Each is called from one thread at a time.
struct JobListeners {
  /// Is given a line such as "graded 40 of 200, about 2 min left".
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
  /// Is called after every grading of a job, and may change its result.
  std::function<void(GradingJob&)> on_result = [](GradingJob&) {};
};

/// Grades each job as check() does, but many at a time. One that is doubted, or has no verdict, is
/// then graded alone, twice at most.
/// @param hosts one for each GPU to use, all of one model; or one with no GPU
/// @return the GPUs that broke down on the way, a sentence each
std::vector<std::string> run_jobs(const std::vector<GradingHost>& hosts,
                                  const std::vector<GradingJob*>& jobs,
                                  const JobListeners& listeners = {});

/// Whether run_jobs() grades it again, if it has tries left.
bool needs_another_try(const GradingJob* job);

/// Whether other jobs on the same machine could have brought about this verdict.
/// @param allocates whether the module asks CUDA for memory
bool neighbours_could_cause(const Result& result, bool allocates);

}  // namespace clinic
