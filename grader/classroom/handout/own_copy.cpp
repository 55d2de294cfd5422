#include "handout/own_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "course/originals.h"
#include "course/released_files.h"
#include "support/error.h"
#include "support/stored.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr std::array kParts{"lessons", "solutions", "calibration", "examples",
                            "docs",    "LICENSE",   ".clangd",     ".gitignore"};

/// A folder that is in the copy from its first moment until it is whole.
constexpr const char* kUnfinished = ".unfinished-init";

constexpr const char* kReadMe = R"(# Kernel Clinic

This is your own copy of the course. Run `grader` here, or `./grade`, which is the same: it checks
your current lesson and says what to do next. [Commands](docs/commands.md) has the rest.
)";

/// The lessons say `./grade`. If the installation has moved, it looks on PATH.
std::string grade_script(const fs::path& grader) {
  return fmt::format(R"sh(#!/bin/sh
KERNEL_CLINIC_COURSE=${{KERNEL_CLINIC_COURSE:-$(dirname "$0")}}
export KERNEL_CLINIC_COURSE KERNEL_CLINIC_COMMAND="$0"
grader={}
[ -x "$grader" ] || grader=grader
exec "$grader" "$@"
)sh",
                     shell_word(grader.string()));
}

/// The files at or below `part`, by their paths from `root`.
std::map<std::string, std::string> files_of_part(const fs::path& root, const char* part) {
  if (fs::is_regular_file(root / part)) return {{part, read_file(root / part)}};
  std::map<std::string, std::string> texts;
  if (!fs::is_directory(root / part)) return texts;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / part)) {
    if (entry.is_regular_file()) texts[entry.path().lexically_relative(root)] = read_file(entry);
  }
  return texts;
}

CourseFiles files_of_copy(const Course& course, const fs::path& grader) {
  CourseFiles files{{{"README.md", kReadMe}, {"grade", grade_script(grader)}}, {".gitignore"}};
  for (const char* part : kParts) files.texts.merge(files_of_part(course.root(), part));
  for (const auto& [path, text] : files.texts) {
    if (path.starts_with("calibration/")) files.kernels.insert(path);
  }
  for (const Lesson& lesson : course.lessons()) {
    if (!lesson.is_private()) files.add_starter_and_originals(lesson);
  }
  return files;
}

Manifest manifest_of_copy(const fs::path& root) {
  if (fs::exists(root / kListOfFiles)) return read_stored<Manifest>(root / kListOfFiles);
  std::map<std::string, std::string> texts = files_of_part(root, "README.md");
  for (const char* part : kParts) texts.merge(files_of_part(root, part));
  Manifest manifest;
  for (const auto& [path, text] : texts) {
    if (is_file_of_release_0_1(path, text)) manifest.files[path] = Manifest::hash_of(text);
  }
  return manifest;
}

/// Whether a path is in one of the folders of a lesson that is the user's own.
bool is_of_own_lesson(const fs::path& root, const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  return parts.size() > 2 && (parts[0] == "lessons" || parts[0] == "solutions") &&
         is_own_lesson(root, parts[1]);
}

void refuse_unless_free(const Course& course, const fs::path& folder) {
  if (folder.empty()) throw InputError("Name a folder for the copy, as in: init course");
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)) &&
      !fs::exists(folder / kUnfinished))
    throw InputError(
        fmt::format("{} is there already. Name a new or empty folder.", folder.string()));
  const auto lies_in = [&](const char* part) { return is_inside(folder, course.root() / part); };
  if (lies_in("private") || std::ranges::any_of(kParts, lies_in))
    throw InputError(
        fmt::format("{} lies in what would be copied. Name a folder elsewhere.", folder.string()));
}

void refuse_collisions(const Course& course, const Course& copy) {
  for (const Lesson& own : copy.lessons()) {
    for (const Lesson& added : course.lessons()) {
      if (added.is_private() || own.folder == copy.root() / "lessons" / added.id) continue;
      if (!added.collides_with(own) || added.yields_to(own)) continue;
      throw InputError(
          fmt::format("Nothing was changed: the course now has a lesson {}, whose number or name "
                      "your {} has too. Rename your lesson's folders, and run this again.",
                      added.id, shown_path(own.folder)));
    }
  }
}

}  // namespace

void make_own_copy(const Course& course, const fs::path& grader, const fs::path& folder,
                   bool with_private) {
  refuse_unless_free(course, folder);
  fs::create_directories(folder / kUnfinished);
  if (with_private) {
    std::map<std::string, std::string> texts = files_of_part(course.root(), "private");
    for (const Lesson& lesson : course.lessons()) {
      if (lesson.is_private())
        texts[lesson.learner_file().lexically_relative(course.root())] =
            read_file(lesson.baseline());
    }
    // What an interrupted run wrote is whole, and may have been edited since.
    for (const auto& [path, text] : texts) {
      if (!fs::exists(folder / path)) write_file(folder / path, text);
    }
  }
  std::ignore = files_of_copy(course, grader).write_into(folder, kListOfFiles, {});
  fs::remove(folder / kUnfinished);
}

bool is_own_copy(const Course& course) {
  const fs::path script = course.root() / "grade";
  return fs::exists(course.root() / kListOfFiles) ||
         (fs::is_regular_file(script) && read_file(script).find("\ngrader=") != std::string::npos);
}

Spared update_own_copy(const Course& course, const fs::path& grader, const Course& copy) {
  Manifest before = manifest_of_copy(copy.root());
  refuse_collisions(course, copy);
  // A lesson that release 0.1's new-lesson made has no mark, and may have a new stock lesson's id.
  for (const Lesson& own : copy.lessons()) {
    const std::string folder = fmt::format("lessons/{}/", own.id);
    const auto listed = before.files.lower_bound(folder);
    if (own.part == 0 && (listed == before.files.end() || !listed->first.starts_with(folder)))
      make_own_lesson(own);
  }
  CourseFiles files = files_of_copy(course, grader);
  const auto is_users = [&](const auto& file) { return is_of_own_lesson(copy.root(), file.first); };
  std::erase_if(files.texts, is_users);
  std::erase_if(before.files, is_users);
  // It names the grader that made the copy, and holds no work.
  if (const fs::path script = copy.root() / "grade"; fs::exists(script))
    before.files.try_emplace("grade", Manifest::hash_of(read_file(script)));
  return files.write_into(copy.root(), kListOfFiles, std::move(before));
}

}  // namespace clinic
