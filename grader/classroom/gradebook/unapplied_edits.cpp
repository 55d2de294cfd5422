#include "gradebook/unapplied_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "course/originals.h"

namespace clinic {
namespace {

constexpr std::chrono::minutes kLongestUpgrade{1};

/// An upgrade also writes a checkout's changelog, or a copy's list of files.
fs::file_time_type end_of_upgrade(const fs::path& course_root) {
  for (const char* name : {kListOfFiles, "CHANGELOG.md"}) {
    if (fs::exists(course_root / name))
      return fs::last_write_time(course_root / name) + kLongestUpgrade;
  }
  return fs::file_time_type::min();
}

/// The last one saved of those that no upgrade wrote.
std::optional<fs::path> last_edited_file(const Lesson& lesson) {
  const fs::file_time_type upgraded = end_of_upgrade(lesson.course_root);
  std::vector<fs::path> files = lesson.verdict_files();
  files.push_back(lesson.folder / "lesson.yaml");
  std::erase_if(files, [&](const fs::path& file) {
    return !fs::exists(file) ||
           (file != lesson.private_tests() && fs::last_write_time(file) <= upgraded);
  });
  if (files.empty()) return std::nullopt;
  return std::ranges::max(files, {},
                          [](const fs::path& file) { return fs::last_write_time(file); });
}

}  // namespace

void list_unapplied_edits(Gradebook& book, const Records& records) {
  const std::vector<Job> jobs = book.jobs();
  for (const WeightedLesson& each : book.lessons) {
    const Lesson& lesson = *each.lesson;
    const std::optional<fs::path> edited = last_edited_file(lesson);
    if (!edited) continue;
    const std::string hash = lesson.hash();
    const auto saved = std::chrono::file_clock::to_sys(fs::last_write_time(*edited));
    const auto was_graded_before = [&](const Job& job) {
      if (job.lesson != lesson.id) return false;
      const JobState state = records.state(job, hash);
      return state.is_settled() && state.last->result.provenance.lesson_hash != hash &&
             std::chrono::seconds(state.last->unix_time) < saved.time_since_epoch();
    };
    if (std::ranges::none_of(jobs, was_graded_before)) continue;
    book.problems.push_back(fmt::format(
        "{} was saved after an earlier release gave its grades. To apply it, run `class regrade` "
        "with --lesson {}.",
        edited->lexically_relative(lesson.course_root).string(), lesson.id));
  }
}

}  // namespace clinic
