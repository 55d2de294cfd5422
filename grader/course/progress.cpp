#include "course/progress.h"

#include <fmt/core.h>

#include <ctime>

#include "score/result_json.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/hash.h"

namespace clinic {

CLINIC_JSON(Attempt, lesson, source_hash, unix_time, status, score, speedup, seconds, star)

namespace {

constexpr int kSchema = 1;

std::vector<Attempt> read_attempts(const fs::path& file) {
  if (!fs::exists(file)) return {};
  try {
    const Json stored = Json::parse(read_file(file));
    if (stored.at("schema").get<int>() > kSchema) {
      throw InputError(fmt::format("{} was written by a newer grader. Update this one to read it.",
                                   file.string()));
    }
    return stored.at("attempts");
  } catch (const Json::exception& error) {
    throw InputError(fmt::format(
        "{} is damaged ({}). Mend it, or move it away to start afresh; your kernels are not in it.",
        file.string(), error.what()));
  }
}

}  // namespace

Progress::Progress(const Course& course)
    : course_(&course),
      file_(course.root() / ".clinic/progress.json"),
      attempts_(read_attempts(file_)) {}

Standing Progress::standing(const Lesson& lesson) const {
  Standing standing;
  if (!fs::is_regular_file(lesson.learner_file())) {
    standing.status = name_of(Status::missing);
    return standing;
  }
  const std::string source = read_file(lesson.learner_file());
  const std::string hash = sha256(source);
  standing.status = source == read_file(lesson.baseline()) ? "not_started" : "edited";
  for (const Attempt& attempt : attempts_) {
    if (attempt.lesson != lesson.id || attempt.source_hash != hash) continue;
    // A run that could not be graded, say on a laptop with no GPU, takes no verdict away.
    if (!attempt.score && standing.score) continue;
    standing = {name_of(attempt.status), attempt.score, attempt.speedup, attempt.star};
  }
  return standing;
}

const Lesson* Progress::current() const {
  for (const Lesson& lesson : course_->lessons()) {
    if (!standing(lesson).passed()) return &lesson;
  }
  return nullptr;
}

void Progress::record(const Result& result) {
  fs::create_directories(file_.parent_path());
  const FileLock lock(file_.parent_path() / "progress.lock", FileLock::Mode::exclusive);
  attempts_ = read_attempts(file_);
  attempts_.push_back({
      .lesson = result.lesson,
      .source_hash = result.provenance.source_hash,
      .unix_time = std::time(nullptr),
      .status = result.status,
      .score = result.score,
      .speedup = result.speedup,
      .seconds = result.timing ? std::optional(result.timing->learner.seconds) : std::nullopt,
      .star = result.star,
  });
  write_file(file_, dump({{"schema", kSchema}, {"attempts", attempts_}}, 1) + "\n",
             /*durable=*/true);
}

}  // namespace clinic
