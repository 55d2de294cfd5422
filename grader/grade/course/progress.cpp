#include "course/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "compile/kernel_files.h"
#include "result/result_json.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/stored.h"

namespace clinic {

CLINIC_JSON_EXTENDED(Attempt,
                     (lesson, source_hash, unix_time, status, score, speedup, target, star, gpu,
                      timing),
                     counted_fault)

namespace {

struct StoredProgress {
  std::vector<Attempt> attempts;
  std::map<std::string, std::size_t> hints;
};
CLINIC_JSON(StoredProgress, attempts, hints)

/// Whether a later attempt at the same text takes the place of an earlier one.
bool replaces(const Attempt& later, const Attempt& earlier) {
  const auto is_gpu_verdict = [](const Attempt& attempt) {
    return !attempt.gpu.empty() && (attempt.score || attempt.status == Status::unsupported);
  };
  if (later.status == Status::unsupported) return earlier.status != Status::passed;
  if (is_gpu_verdict(earlier)) return is_gpu_verdict(later);
  return !earlier.score || later.status != Status::grader_error;
}

/// Where the fault cannot be counted, any right change to the starter has to do.
bool is_done_on_simulator(const Attempt& attempt, const Lesson& lesson) {
  // The simulator does not run the instructions that such a lesson's cure needs.
  const bool can_only_compile = lesson.needed_architecture.is_exact && attempt.gpu.empty() &&
                                attempt.status == Status::not_timed;
  return attempt.counted_fault == CountedFault::gone ||
         ((attempt.counted_fault == CountedFault::not_countable || can_only_compile) &&
          attempt.source_hash !=
              KernelFiles::read(lesson.baseline()).value_or(KernelFiles{}).hash());
}

}  // namespace

Progress::Progress(const Course& course)
    : course_(&course), file_(course.state_folder() / "progress.json") {
  load();
}

void Progress::load() {
  if (!fs::exists(file_)) return;
  try {
    auto [attempts, hints] = read_stored<StoredProgress>(file_);
    attempts_ = std::move(attempts);
    hints_ = std::move(hints);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\nTo start afresh, move it away; your kernels are not in it.",
                                 error.what()));
  }
}

void Progress::update(const std::function<void()>& change) {
  fs::create_directories(file_.parent_path());
  const FileLock lock(file_.parent_path() / "progress.lock", FileLock::Mode::exclusive);
  load();
  change();
  write_stored(file_, StoredProgress{attempts_, hints_});
}

Standing Progress::standing(const Lesson& lesson) const {
  Standing standing;
  const std::optional<KernelFiles> files = KernelFiles::read(lesson.learner_file());
  if (!files) {
    standing.status = name_of(Status::missing);
    return standing;
  }
  const std::string hash = files->hash();
  standing.status = files->text == read_file(lesson.baseline()) ? "not_started" : "edited";
  const Attempt* counted = nullptr;
  for (const Attempt& attempt : attempts_) {
    if (attempt.lesson != lesson.id || attempt.source_hash != hash) continue;
    if (counted == nullptr || replaces(attempt, *counted)) counted = &attempt;
  }
  if (counted == nullptr) return standing;
  return {name_of(counted->status), counted->score, counted->speedup, counted->star,
          is_done_on_simulator(*counted, lesson)};
}

bool Progress::was_ever_cured(const Lesson& lesson) const {
  return std::ranges::any_of(attempts_at(lesson), [&](const Attempt& attempt) {
    return attempt.status == Status::passed || is_done_on_simulator(attempt, lesson);
  });
}

const Lesson* Progress::current() const {
  const bool has_gpu = !attempts_.empty() && !attempts_.back().gpu.empty();
  for (const Lesson& lesson : course_->lessons()) {
    const Standing now = standing(lesson);
    if (now.passed() || now.is_unsupported()) continue;
    if (has_gpu || !now.done_on_simulator) return &lesson;
  }
  return nullptr;
}

Totals Progress::totals() const {
  Totals totals;
  for (const Lesson& lesson : course_->lessons()) {
    const Standing now = standing(lesson);
    ++(now.is_unsupported() ? totals.unsupported : totals.lessons);
    if (now.is_unsupported()) continue;
    totals.passed += now.passed() ? 1U : 0U;
    totals.done_on_simulator += now.done_on_simulator ? 1U : 0U;
    totals.score += now.score.value_or(0);
    totals.points += lesson.points;
  }
  return totals;
}

std::vector<Attempt> Progress::attempts_at(const Lesson& lesson) const {
  std::vector<Attempt> found;
  std::ranges::copy_if(attempts_, std::back_inserter(found),
                       [&](const Attempt& each) { return each.lesson == lesson.id; });
  return found;
}

void Progress::record(const Result& result, std::optional<CountedFault> counted_fault) {
  update([&] {
    attempts_.push_back({
        .lesson = result.lesson,
        .source_hash = result.provenance.source_hash,
        .unix_time = std::time(nullptr),
        .status = result.status,
        .score = result.score,
        .speedup = result.speedup,
        .target = result.target,
        .star = result.star,
        .gpu = result.provenance.gpu,
        .timing = result.timing,
        .counted_fault = counted_fault,
    });
  });
}

std::size_t Progress::reveal_hint(const Lesson& lesson) {
  update([&] { hints_[lesson.id] = std::min(hints_[lesson.id] + 1, lesson.hints.size()); });
  return hints_[lesson.id];
}

}  // namespace clinic
