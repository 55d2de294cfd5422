#include <fmt/format.h>

#include "cli/commands.h"
#include "support/hash.h"
#include "support/json.h"
#include "support/text.h"

namespace clinic {
namespace {

/// Named by its time and its contents, so that no backup can replace a different one.
fs::path back_up(const Course& course, const Lesson& lesson, const std::string& text) {
  const fs::path backup =
      course.state_folder() / "backups" / lesson.id /
      fmt::format("{}-{}.cu", format_local_time(std::time(nullptr), "%Y-%m-%d-%H%M%S"),
                  sha256(text).substr(0, 8));
  write_file(backup, text, /*durable=*/true);
  return backup;
}

}  // namespace

Exit reset_command(const Context& context, const std::string& name) {
  const Lesson& lesson = context.course.find(name);
  const std::string starter = read_file(lesson.baseline());
  std::optional<std::string> backup;
  if (fs::exists(lesson.learner_file())) {
    const std::string own = read_file(lesson.learner_file());
    if (own != starter) backup = shown_path(back_up(context.course, lesson, own));
  }
  write_file(lesson.learner_file(), starter, /*durable=*/true);

  if (context.json) {
    fmt::print("{}\n", dump({{"schema", 1}, {"lesson", lesson.id}, {"backup", backup}}, 2));
  } else {
    fmt::print("{} is the starter again.{}\n", shown_path(lesson.learner_file()),
               backup ? "\nYour version is kept in " + *backup + "." : "");
  }
  return Exit::done;
}

}  // namespace clinic
