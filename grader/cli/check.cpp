#include "check/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "course/progress.h"
#include "report/verdict_text.h"
#include "score/result_json.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

const Lesson& implied_lesson(const Context& context, const CheckRequest& request) {
  if (!request.file) {
    const Lesson* current = Progress(context.course).current();
    return current != nullptr ? *current : context.course.lessons().back();
  }
  if (const Lesson* owner = context.course.owner_of(*request.file)) return *owner;
  throw InputError(
      fmt::format("Say which lesson {0} is for: check LESSON --file {0}", *request.file));
}

std::vector<const Lesson*> lessons_to_check(const Context& context, const CheckRequest& request) {
  if (request.file && !fs::is_regular_file(*request.file)) {
    throw InputError(fmt::format("--file {}: there is no such file.", *request.file));
  }
  if (request.lessons.empty() && !request.all) return {&implied_lesson(context, request)};
  std::vector<const Lesson*> lessons = context.select(request.lessons);
  if (request.file && lessons.size() > 1) throw InputError("--file goes with one lesson.");
  return lessons;
}

fs::path file_to_check(const Lesson& lesson, const CheckRequest& request) {
  if (!request.solution) return request.file ? fs::path(*request.file) : lesson.learner_file();
  if (fs::exists(lesson.reference())) return lesson.reference();
  throw InputError(fmt::format("This copy of the course has no solution for {}.", lesson.id));
}

/// Progress that cannot be saved must not cost the learner the verdict.
bool record(const Course& course, Result& result) {
  try {
    Progress(course).record(result);
    return true;
  } catch (const std::exception& error) {
    result.notes.push_back(fmt::format("This attempt was not saved: {}", error.what()));
    return false;
  }
}

std::string next_step(const Context& context, const Lesson& lesson, const Result& result) {
  const std::string& command = context.style.command;
  if (result.status == Status::grader_error) return fmt::format("Next: run {} doctor.", command);
  if (result.status == Status::inconclusive) return "Next: run this again.";
  if (result.status != Status::passed) {
    return fmt::format("Next: read {}, edit {}, and run {} check {}.",
                       shown_path(lesson.folder / "README.md"), shown_path(lesson.learner_file()),
                       command, lesson.number());
  }
  std::string step;
  if (const fs::path guide = lesson.solution_folder / "README.md"; fs::exists(guide)) {
    step = fmt::format("The walk-through is in {}.\n", shown_path(guide));
  }
  const Lesson* next = Progress(context.course).current();
  if (next == nullptr || next == &lesson) return step;
  return step +
         fmt::format("Next: read {}, and run {}.", shown_path(next->folder / "README.md"), command);
}

}  // namespace

Exit check_command(const Context& context, const CheckRequest& request) {
  const std::vector<const Lesson*> lessons = lessons_to_check(context, request);
  std::optional<Station> station;
  std::vector<Result> results;
  Exit exit = Exit::done;

  for (const Lesson* lesson : lessons) {
    const fs::path file = file_to_check(*lesson, request);
    const Submission submission = Submission::from_file(file);
    CheckOptions options;
    options.seed = request.seed.value_or(options.seed);
    options.on_stage = [&](const std::string& stage) {
      StatusLine::show(fmt::format("{}: {}...", lesson->id, stage));
    };

    Result& result = results.emplace_back(blank_result(*lesson, submission, options.seed));
    try {
      const StatusLine wiped_afterwards;
      if (!station) station = Station::inspect(context.installation, context.course);
      result = check(*station, *lesson, submission, options);
    } catch (const std::runtime_error& error) {
      result.fail({Status::grader_error, error.what()});
    }
    exit = std::max(exit, exit_for(result.status));

    const bool is_own = fs::weakly_canonical(file) == fs::weakly_canonical(lesson->learner_file());
    const bool recorded = is_own && record(context.course, result);
    if (context.json) continue;
    fmt::print("{}{}", results.size() > 1 ? "\n" : "", verdict_text(result, context.style));
    if (recorded && lessons.size() == 1) {
      fmt::print("{}", indented(next_step(context, *lesson, result), 0));
    }
  }

  if (context.json) fmt::print("{}\n", dump({{"schema", 1}, {"results", results}}, 2));
  return exit;
}

Exit resume_command(const Context& context) {
  const Progress progress(context.course);
  std::string marks;
  std::size_t passed = 0;
  double score = 0;
  double points = 0;
  for (const Lesson& lesson : context.course.lessons()) {
    const Standing standing = progress.standing(lesson);
    marks += standing.passed() ? context.style.paint(Tone::good, standing.star ? "★" : "●") : "○";
    passed += standing.passed() ? 1U : 0U;
    score += standing.score.value_or(0);
    points += lesson.points;
  }
  fmt::print("Kernel Clinic  {}  {} of {} passed, {} of {:g} points\n\n", marks, passed,
             counted(context.course.lessons().size(), "lesson"), format_score(score), points);

  if (progress.current() != nullptr) return check_command(context, {});
  fmt::print("Every patient is cured. {} list shows where there is still a star to win.\n",
             context.style.command);
  return Exit::done;
}

}  // namespace clinic
