#include <fmt/core.h>

#include <algorithm>

#include "check/batch.h"
#include "cli/commands.h"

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

void Context::grade(const std::vector<Entry*>& entries) const {
  const StatusLine wiped_afterwards;
  StatusLine::show("compiling...");
  grade_batch(Station::inspect(installation, course), entries, [&](std::size_t graded) {
    StatusLine::show(fmt::format("graded {} of {}...", graded, entries.size()));
  });
}

}  // namespace clinic
