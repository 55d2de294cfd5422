// From what was handed in to the one file that each student is graded on in each lesson.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "class/roster.h"
#include "gradebook/gradebook.h"
#include "intake/download.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr std::size_t kPathsNamed = 10;

std::string paths_of(const std::vector<HandedFile>& files) {
  std::string text;
  for (std::size_t i = 0; i < std::min(files.size(), kPathsNamed); ++i)
    text += "\n  " + files[i].path;
  return text + (files.size() > kPathsNamed ? "\n  ..." : "");
}

/// Knows a starter that nobody has touched, with either kind of line end.
class Starters {
 public:
  explicit Starters(const Course& course) {
    for (const Lesson& lesson : course.lessons()) {
      const std::string text = replace_all(read_file(lesson.baseline()), "\r\n", "\n");
      hashes_.insert({sha256(text), sha256(replace_all(text, "\n", "\r\n"))});
    }
  }
  bool operator()(const HandedFile& file) const {
    return hashes_.contains(file.hash) || is_earlier_starter(file.hash);
  }

 private:
  std::set<std::string> hashes_;
};

/// The lessons that anyone worked on. A repository has every lesson's starter, which is no work.
std::vector<WeightedLesson> lessons_handed_in(const Course& course, Download& download,
                                              const Starters& is_starter) {
  std::map<std::string, std::size_t> workers;
  for (const Handin& handin : download.handins) {
    for (const auto& [lesson, files] : handin.candidates) {
      const std::string own_folder = "lessons/" + lesson;
      const auto is_work = [&](const HandedFile& file) {
        return !is_starter(file) || file.path.find(own_folder) == std::string::npos;
      };
      workers[lesson] += std::ranges::any_of(files, is_work) ? 1U : 0U;
    }
  }
  const bool has_anyone_worked =
      std::ranges::any_of(workers, [](const auto& each) { return each.second > 0; });
  std::vector<WeightedLesson> lessons;
  for (const Lesson& lesson : course.lessons()) {
    if (!workers.contains(lesson.id) || (has_anyone_worked && workers[lesson.id] == 0)) continue;
    lessons.push_back({&lesson, lesson.points});
    if (workers.size() == 1 || !has_anyone_worked ||
        2 * workers[lesson.id] >= download.handins.size())
      continue;
    download.problems.push_back(
        fmt::format("Only {} of {} worked on {}, and it counts for everyone. If it was not set, "
                    "name the lessons with --lessons or in a course file.",
                    workers[lesson.id], download.handins.size(), lesson.id));
  }
  return lessons;
}

std::vector<WeightedLesson> lessons_named(const Course& course, const ClassOptions& options,
                                          const CourseFile& settings) {
  std::vector<WeightedLesson> lessons;
  for (const std::string& name : options.lessons) {
    const Lesson& lesson = course.find(name);
    if (std::ranges::count(lessons, &lesson, &WeightedLesson::lesson) > 0) continue;
    const auto weighted = std::ranges::find(settings.lessons, &lesson, &WeightedLesson::lesson);
    lessons.push_back(
        {&lesson, weighted == settings.lessons.end() ? lesson.points : weighted->weight});
  }
  return lessons.empty() ? settings.lessons : lessons;
}

HandedFile chosen_by_instructor(const Handin& student, const std::string& path) {
  const std::vector<HandedFile> files = files_of(student);
  const auto found = std::ranges::find(files, path, &HandedFile::path);
  if (found != files.end()) return *found;
  throw InputError(fmt::format("overrides.yaml chooses {} for {}, whose kernel files are:{}", path,
                               label_of(student), files.empty() ? " none" : paths_of(files)));
}

/// Gives the mark its file, or else a status that says why there is none.
void choose_file(const Handin& student, Mark& mark) {
  const auto hold = [&](const char* status, std::string message) {
    mark.status = status;
    mark.message = std::move(message);
  };
  if (student.candidates.contains(mark.lesson->id)) {
    const std::vector<HandedFile>& files = student.candidates.at(mark.lesson->id);
    if (std::ranges::count(files, files.front().hash, &HandedFile::hash) < std::ssize(files)) {
      return hold("ambiguous",
                  "These files differ, and any could be the one meant:" + paths_of(files));
    }
    mark.file = std::ranges::min(files, {}, [](const HandedFile& file) {
      return std::pair(file.late, file.time.value_or(Moment{}).seconds);
    });
  } else if (!student.refusals.empty()) {
    hold("refused", student.refusals.front() + ".");
  } else if (!student.strays.empty()) {
    hold("ambiguous", fmt::format("No file is named like {}, and it may be one of these:{}",
                                  mark.lesson->file_name(), paths_of(student.strays)));
  } else {
    hold("missing", fmt::format("No {} was handed in.", mark.lesson->file_name()));
    mark.score = 0;
  }
}

Grade grade_for(Handin student, const Gradebook& book, const CourseFile& settings,
                Override decided) {
  Grade grade{std::move(student), decided.excused, {}};
  for (const auto& [lesson, weight] : book.lessons) {
    Mark& mark = grade.marks.emplace_back(Mark{lesson, weight});
    const LessonOverride& own = decided.lessons[lesson->id];
    mark.note = own.note;
    if (own.file.empty()) {
      choose_file(grade.student, mark);
    } else {
      mark.file = chosen_by_instructor(grade.student, own.file);
    }
    if (decided.excused || own.percent) {
      mark.status = decided.excused ? "excused" : "overridden";
      mark.message =
          decided.excused ? "Excused by the instructor." : "The instructor set this score.";
      mark.score = decided.excused ? std::nullopt : std::optional(weight * *own.percent / 100);
    } else if (mark.file && settings.late && !decided.late_excused) {
      mark.late_percent = settings.late->penalty(*mark.file, book.layout, decided.extension_days);
    }
  }
  return grade;
}

void list_problems(const Grade& grade, const Starters& is_starter,
                   std::vector<std::string>& problems) {
  const Handin& student = grade.student;
  const std::string who =
      label_of(student) + (student.group.empty() ? "" : " of the group " + student.group);
  for (const std::string& refusal : student.refusals)
    problems.push_back(fmt::format("{}: {}.", who, refusal));
  if (files_of(student).empty() && student.refusals.empty() && !student.ignored.empty()) {
    problems.push_back(fmt::format("{} handed in no kernel file, only such things as {}.", who,
                                   student.ignored.front()));
  }
  for (const Mark& mark : grade.marks) {
    if (mark.status == "ambiguous") {
      problems.push_back(fmt::format("{} is ambiguous for {}; choose a file in overrides.yaml. {}",
                                     mark.lesson->id, who, mark.message));
    }
    if (!mark.job() || !is_starter(*mark.file)) continue;
    for (const HandedFile& other : student.outranked) {
      if (is_starter(other) ||
          lower_case(other.path).find(fs::path(mark.lesson->file_name()).stem()) ==
              std::string::npos)
        continue;
      problems.push_back(
          fmt::format("{} is graded on {}, the untouched starter, and may have meant {}.", who,
                      mark.file->path, other.path));
    }
  }
}

}  // namespace

Gradebook Gradebook::draw_up(const Course& course, Download download, const ClassOptions& options,
                             const fs::path& overrides_file) {
  const CourseFile settings =
      options.course_file.empty() ? CourseFile{} : CourseFile::read(options.course_file, course);
  const Starters is_starter(course);
  Gradebook book;
  book.title = settings.title;
  book.layout = download.layout;
  book.lessons = lessons_named(course, options, settings);
  if (book.lessons.empty()) book.lessons = lessons_handed_in(course, download, is_starter);
  if (book.lessons.empty())
    download.problems.emplace_back(
        "No file is named after a lesson. Say which were set with --lessons.");

  // A Moodle worksheet alone is enough to say who is in which group.
  const std::string& roster = options.roster.empty() ? options.moodle : options.roster;
  std::vector<Handin> students =
      roster.empty() ? std::move(download.handins)
                     : enrol(download, read_roster(roster), !options.roster.empty());
  std::map<std::string, Override> overrides = read_overrides(overrides_file, course, students);

  book.problems = std::move(download.problems);
  for (Handin& student : students) {
    Override decided = overrides[student.id];
    book.grades.push_back(grade_for(std::move(student), book, settings, std::move(decided)));
    list_problems(book.grades.back(), is_starter, book.problems);
  }
  return book;
}

}  // namespace clinic
