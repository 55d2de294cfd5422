#include "gradebook/gradebook.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gradebook/likeness.h"
#include "gradebook/lost_points.h"
#include "gradebook/unapplied_edits.h"
#include "gradebook/zeros.h"
#include "support/text.h"

namespace clinic {
namespace {

/// To hundredths, and down, so that a score just short of full marks never becomes them.
double earned(const Mark& mark) {
  const double share =
      mark.result->score.value() / mark.result->points * (1 - (mark.late_percent / 100));
  return share == 1 ? mark.weight : std::floor((100 * share * mark.weight) + 1e-6) / 100;
}

void take_result(Mark& mark, const JobState& state, const std::shared_ptr<const Result>& result) {
  if (state.is_pending()) {
    mark.status = state.is_stale ? "stale" : "pending";
    mark.message = state.is_stale ? "The lesson has changed since this was graded."
                                  : "It has not been graded yet.";
    return;
  }
  mark.result = result;
  mark.edition = state.last->edition;
  mark.status = name_of(result->status);
  mark.flags = result->flags;
  if (result->score) mark.score = earned(mark);
}

}  // namespace

std::optional<Job> Mark::job() const {
  if (!file || status == "overridden" || status == "excused") return std::nullopt;
  return Job{lesson->id, file->hash};
}

std::optional<double> Grade::total() const {
  if (is_withheld) return std::nullopt;
  double sum = decided.extra_points;
  for (const Mark& mark : marks) {
    if (!mark.score) return std::nullopt;
    sum += *mark.score;
  }
  return std::round(1e6 * sum) / 1e6;
}

bool Grade::is_late() const {
  return student.late ||
         std::ranges::any_of(marks, [](const Mark& mark) { return mark.late_percent > 0; });
}

void Grade::excuse() {
  decided.excused = true;
  for (Mark& mark : marks) {
    mark.status = "excused";
    mark.message = "Excused by the instructor.";
    mark.score.reset();
    mark.result.reset();
  }
}

namespace {

void list_mixed_lessons(const std::map<std::string, std::set<std::string>>& hashes_in_use,
                        std::vector<std::string>& problems) {
  for (const auto& [lesson, in_use] : hashes_in_use) {
    if (in_use.size() == 1) continue;
    problems.push_back(fmt::format(
        "Some grades for {0} were given by an earlier release, whose lesson was different. To "
        "grade everyone alike, run `class regrade` with --lesson {0}.",
        lesson));
  }
}

}  // namespace

void Gradebook::fill_in(const Records& records) {
  gpu = records.gpu();
  std::map<std::string, std::string> hashes;
  for (const WeightedLesson& each : lessons) hashes[each.lesson->id] = each.lesson->hash();

  std::map<Job, std::vector<std::pair<const Grade*, Mark*>>> marks;
  for (Grade& grade : grades) {
    for (Mark& mark : grade.marks) {
      if (const auto job = mark.job()) marks[*job].emplace_back(&grade, &mark);
    }
  }
  std::size_t stale = 0;
  std::map<std::string, std::set<std::string>> hashes_in_use;
  for (const auto& [job, sharers] : marks) {
    const JobState state = records.state(job, hashes[job.lesson]);
    const auto result = state.last ? std::make_shared<const Result>(state.last->result) : nullptr;
    if (state.is_pending()) pending.insert(job);
    stale += state.is_stale ? 1 : 0;
    if (state.is_settled()) hashes_in_use[job.lesson].insert(result->provenance.lesson_hash);
    for (const auto& [grade, mark] : sharers) {
      take_result(*mark, state, result);
      if (mark->score || state.is_pending()) continue;
      problems.push_back(
          fmt::format("{} has no grade for {} ({}), which the same command will try again: {}",
                      label_of(grade->student), job.lesson, mark->status, result->message));
    }
  }
  list_mixed_lessons(hashes_in_use, problems);
  list_unapplied_edits(*this, records);
  if (!pending.empty()) {
    problems.push_back(fmt::format(
        "{} still to be graded{}. Run `class grade` again.", counted(pending.size(), "kernel"),
        stale > 0 ? fmt::format(", {} because a lesson has changed", stale) : ""));
  }
  withhold_doubtful_zeros(*this);
  list_lost_points(*this, records);
  flag_likenesses(*this, records);
}

std::vector<Job> Gradebook::jobs() const {
  std::set<Job> all;
  for (const Grade& grade : grades) {
    for (const Mark& mark : grade.marks) {
      if (const auto job = mark.job()) all.insert(*job);
    }
  }
  return {all.begin(), all.end()};
}

double Gradebook::most_points() const {
  double sum = 0;
  for (const WeightedLesson& each : lessons) sum += each.weight;
  return sum;
}

KernelFiles Gradebook::source(const std::string& hash, const Records& records) const {
  if (!fs::exists(records.sources().file(hash))) {
    for (const auto& [name, files] : outside_files) {
      if (files.hash() == hash) return files;
    }
  }
  return records.sources().get(hash);
}

std::string paths_of(const std::vector<HandedFile>& files) {
  constexpr std::size_t kPathsNamed = 10;
  std::vector<std::string> paths;
  for (const HandedFile& file : files) {
    if (paths.size() <= kPathsNamed && std::ranges::count(paths, file.path) == 0)
      paths.push_back(file.path);
  }
  if (paths.size() > kPathsNamed) paths.back() = "...";
  return fmt::format("\n  {}", fmt::join(paths, "\n  "));
}

std::string format_points(double points) {
  return fmt::format("{}", std::round(100 * points) / 100);
}

}  // namespace clinic
