#include "class/course_file.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/yaml.h"

namespace clinic {
namespace {

constexpr double kSecondsADay = 24 * 3600;

std::vector<WeightedLesson> read_weights(const Setting& list, const Course& course) {
  std::vector<WeightedLesson> lessons;
  const auto add = [&](const Setting& named, bool has_weight) {
    const Lesson& lesson = lesson_of(named, course);
    if (std::ranges::count(lessons, &lesson, &WeightedLesson::lesson) > 0)
      named.refuse(lesson.id + " is there twice");
    lessons.push_back({&lesson, has_weight ? named.number_between(0, 1e6) : lesson.points});
  };
  if (list.value.IsMap()) {
    for (const Setting& each : settings_in(list.value)) add(each, !each.value.IsNull());
  } else {
    for (const std::string& name :
         list.as<std::vector<std::string>>("a list such as [1, 2], or lines of `lesson: weight`")) {
      add({name, {}, list.place}, false);
    }
  }
  return lessons;
}

LatePolicy read_late_policy(const Setting& late) {
  LatePolicy policy;
  for (const Setting& setting : settings_in(late.value)) {
    const std::string key = setting.key();
    if (key == "due") {
      policy.due = Moment::parse(setting.as<std::string>("a date and a time"));
      if (!policy.due)
        setting.refuse(
            "due must be a date and a time, such as 2026-03-01 23:59 or 2026-03-01 23:59 -05:00");
    } else if (key == "grace_minutes") {
      policy.grace_minutes = setting.number_between(0, 1e6);
    } else if (key == "percent") {
      policy.percent = setting.number_between(0, 100);
    } else if (key == "percent_per_day") {
      policy.percent_per_day = setting.number_between(0, 100);
    } else {
      setting.refuse_as_unknown({"due", "grace_minutes", "percent", "percent_per_day"});
    }
  }
  if (policy.percent + policy.percent_per_day == 0)
    late.refuse("late needs percent or percent_per_day");
  if (!policy.due && policy.percent_per_day + policy.grace_minutes > 0)
    late.refuse("percent_per_day and grace_minutes need a due time");
  return policy;
}

}  // namespace

double LatePolicy::penalty(const HandedFile& file, const std::string& layout,
                           double extension_days) const {
  if (!due) {
    if (layout != "canvas") {
      throw InputError(fmt::format(
          "The late policy has no due time, and a {} download does not mark what is late.",
          layout));
    }
    if (extension_days > 0) {
      throw InputError(
          "An extension cannot be checked, since a Canvas download has no times. In its place, "
          "write `late: excused`.");
    }
    return file.late ? percent : 0;
  }
  if (!file.time) {
    throw InputError(fmt::format(
        "The late policy needs times, and this {} download has none for {}. {}", layout, file.path,
        layout == "canvas"
            ? "Canvas marks what is late, so set only percent, or let Canvas apply its own policy."
            : "Remove the policy, and apply it in the LMS."));
  }
  if (file.time->has_zone != due->has_zone) {
    throw InputError(due->has_zone ? "The download's times have no zone. Give the due time without "
                                     "one, by the LMS's clock."
                                   : "The download's times have a zone, so the due time needs one "
                                     "too, as in 2026-03-01 23:59 -05:00.");
  }
  const double seconds_late = static_cast<double>(file.time->seconds - due->seconds) -
                              (extension_days * kSecondsADay) - (60 * grace_minutes);
  if (seconds_late <= 0) return 0;
  return std::min(100.0, percent + (percent_per_day * std::ceil(seconds_late / kSecondsADay)));
}

CourseFile CourseFile::read(const fs::path& file, const Course& course) {
  CourseFile settings;
  read_settings(file, [&](const Setting& setting) {
    const std::string key = setting.key();
    if (key == "title") {
      settings.title = setting.as<std::string>("text");
    } else if (key == "lessons") {
      settings.lessons = read_weights(setting, course);
    } else if (key == "late") {
      settings.late = read_late_policy(setting);
    } else {
      setting.refuse_as_unknown({"title", "lessons", "late"});
    }
  });
  return settings;
}

const Lesson& lesson_of(const Setting& setting, const Course& course) {
  try {
    return course.find(setting.name);
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

}  // namespace clinic
