#include "class/overrides.h"

#include <set>

#include "class/course_file.h"
#include "support/text.h"
#include "support/yaml.h"

namespace clinic {
namespace {

void read_lesson_override(const Setting& lesson, LessonOverride& decided) {
  for (const Setting& setting : settings_in(lesson.value)) {
    const std::string key = setting.key();
    if (key == "file") {
      decided.file = setting.as<std::string>("a path in the download");
    } else if (key == "percent") {
      decided.percent = setting.number_between(0, 100);
    } else if (key == "note") {
      decided.note = setting.as<std::string>("text");
    } else {
      setting.refuse_as_unknown({"file", "percent", "note"});
    }
  }
}

void read_override(const Setting& who, const Course& course, Override& decided) {
  for (const Setting& setting : settings_in(who.value)) {
    const std::string key = setting.key();
    if (key == "extension_days") {
      decided.extension_days = setting.number_between(0, 1000);
    } else if (key == "late") {
      if (lower_case(setting.as<std::string>("excused")) != "excused")
        setting.refuse("late can only be set to excused");
      decided.late_excused = true;
    } else if (key == "excused") {
      decided.excused = setting.as<bool>("true or false");
    } else if (key == "lessons") {
      std::set<std::string> seen;
      for (const Setting& lesson : settings_in(setting.value)) {
        const std::string& id = lesson_of(lesson, course).id;
        if (!seen.insert(id).second) lesson.refuse(id + " is there twice");
        read_lesson_override(lesson, decided.lessons[id]);
      }
    } else {
      setting.refuse_as_unknown({"extension_days", "late", "excused", "lessons"});
    }
  }
}

}  // namespace

std::map<std::string, Override> read_overrides(const fs::path& file, const Course& course,
                                               const std::vector<Handin>& students) {
  std::map<std::string, Override> overrides;
  if (!fs::exists(file)) return overrides;
  for (const bool ids_turn : {false, true}) {
    read_settings(file, [&](const Setting& who) {
      const std::vector<const Handin*> named = students_called(who.name, students);
      if (named.empty())
        who.refuse(fmt::format(
            "there is no student or group {}. Use the id or group that --dry-run shows.",
            who.name));
      for (const Handin* student : named) {
        const bool is_by_id = lower_case(student->id) == lower_case(who.name);
        if (is_by_id == ids_turn) read_override(who, course, overrides[student->id]);
      }
    });
  }
  return overrides;
}

std::vector<const Handin*> students_called(const std::string& name,
                                           const std::vector<Handin>& students) {
  std::vector<const Handin*> by_id;
  std::vector<const Handin*> by_group;
  for (const Handin& student : students) {
    if (student.id == name) return {&student};
    if (lower_case(student.id) == lower_case(name)) by_id.push_back(&student);
    if (!name.empty() && lower_case(student.group) == lower_case(name))
      by_group.push_back(&student);
  }
  return by_id.size() == 1 ? by_id : by_group;
}

std::string_view overrides_template() {
  return R"(# Your decisions, under a student's id or a group's name. The grader never changes this file.
# After an edit, run `class export` on this folder; after choosing a file, `class grade` again.
#
# 1042:
#   extension_days: 2        # or  late: excused
#   lessons:
#     coalescing:
#       file: path/in/the/download.cu
#     fill-the-gpu:
#       percent: 80          # of the lesson's weight, with no late penalty
#       note: Raised on appeal.
# 1043:
#   excused: true
)";
}

}  // namespace clinic
