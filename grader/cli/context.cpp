#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "course/originals.h"
#include "course/progress.h"
#include "schedule/scheduler.h"
#include "support/error.h"

namespace clinic {

std::vector<const Lesson*> Context::select(const std::vector<std::string>& names) const {
  std::vector<const Lesson*> chosen;
  for (const std::string& name : names) {
    const Lesson* lesson = &course.find(name);
    if (std::ranges::count(chosen, lesson) == 0) chosen.push_back(lesson);
  }
  if (names.empty()) {
    for (const Lesson& lesson : course.lessons()) chosen.push_back(&lesson);
  }
  return chosen;
}

const Lesson& Context::lesson_for(const KernelChoice& choice) const {
  if (choice.file && !fs::is_regular_file(*choice.file)) {
    throw InputError(fmt::format("--file {}: there is no such file.", *choice.file));
  }
  if (choice.lesson) return course.find(*choice.lesson);
  if (!choice.file) {
    const Lesson* current = Progress(course).current();
    return current != nullptr ? *current : course.lessons().back();
  }
  if (const Lesson* owner = course.owner_of(*choice.file)) return *owner;
  throw InputError(fmt::format("Say which lesson {0} is for, as in: 2 --file {0}", *choice.file));
}

void Context::require_unedited(const Lesson& lesson) const {
  std::string edits;
  for (const fs::path& file : Originals(lesson, installation.own_course()).edited_files())
    edits +=
        fmt::format("{} has been {}.\n", shown_path(file), fs::exists(file) ? "edited" : "deleted");
  if (edits.empty()) return;
  throw std::runtime_error(
      fmt::format("{0}Your kernel is measured against the lesson's own files, so edit only {1}.\n"
                  "To restore them and the starter, with a backup of each: {2} reset {3}\n"
                  "If you mean to change the lesson itself: {2} edit-lesson {3}",
                  edits, lesson.file_name(), style.command, lesson.short_name()));
}

bool Context::record(Result& result, std::optional<CountedFault> counted_fault) const {
  try {
    Progress(course).record(result, counted_fault);
    return true;
  } catch (const std::exception& error) {
    result.notes.push_back(fmt::format("This attempt was not saved: {}", error.what()));
    return false;
  }
}

void Context::grade(const std::vector<GradingJob*>& jobs,
                    const std::function<void(GradingJob&)>& on_result) const {
  const StatusLine wiped_afterwards;
  StatusLine::show("compiling...");
  const auto show = [](const std::string& progress) { StatusLine::show(progress + "..."); };
  run_jobs({GradingHost::inspect(installation, course.root())}, jobs, {show, on_result});
}

}  // namespace clinic
