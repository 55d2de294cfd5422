#include "intake/matching.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "support/text.h"

namespace clinic {
namespace {

constexpr std::size_t kLongestFileName = 255;

/// Runs of letters and runs of digits: "fill", "the", "gpu", "2".
std::vector<std::string> runs_in(const std::string& name) {
  std::vector<std::string> runs;
  int last_kind = 0;
  for (const char letter : lower_case(name)) {
    const auto byte = static_cast<unsigned char>(letter);
    const int kind = (std::isalpha(byte) != 0 ? 1 : 0) + (std::isdigit(byte) != 0 ? 2 : 0);
    if (kind != 0 && kind != last_kind) runs.emplace_back();
    if (kind != 0) runs.back() += letter;
    last_kind = kind;
  }
  return runs;
}

/// How well a file's place and name show that it is the one to grade.
enum class Fit : std::uint8_t { elsewhere, in_its_folder, exact };

struct Contender {
  HandedFile file;
  const Lesson* lesson;
  std::optional<std::string> repository;
  Fit fit;

  /// Only a later attempt, or a better place in the same repository, settles a choice.
  [[nodiscard]] bool loses_to(const Contender& other) const {
    if (file.time && other.file.time && file.time->seconds != other.file.time->seconds) {
      return file.time->seconds < other.file.time->seconds;
    }
    return repository && repository == other.repository && fit < other.fit;
  }
};

/// @param path in a repository, in small letters
Fit fit_of(const std::string& path, const Lesson& lesson) {
  const std::string folder = "lessons/" + lesson.id + "/";
  if (path == folder + lesson.file_name()) return Fit::exact;
  return path.starts_with(folder) ? Fit::in_its_folder : Fit::elsewhere;
}

/// @param path in a repository, in small letters
bool comes_with_the_course(const std::string& path) {
  return path.find("/experiments/") != std::string::npos ||
         std::ranges::any_of(std::array{"solutions/", "examples/", "private/", "docs/", "results/"},
                             [&](const char* folder) { return path.starts_with(folder); });
}

void choose_among(const std::vector<Contender>& contenders, Handin& handin) {
  for (const Contender& each : contenders) {
    const bool loses = std::ranges::any_of(contenders, [&](const Contender& other) {
      return other.lesson == each.lesson && each.loses_to(other);
    });
    (loses ? handin.outranked : handin.candidates[each.lesson->id]).push_back(each.file);
  }
}

}  // namespace

bool is_kernel_name(const std::string& name) {
  const std::string lower = lower_case(name);
  // Canvas numbers a repeated name before its last extension: `fma.cu-1.txt`.
  return lower.ends_with(".cu") ||
         (lower.ends_with(".txt") &&
          (lower.find(".cu.") != std::string::npos || lower.find(".cu-") != std::string::npos));
}

bool is_litter(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" ||
         name == "desktop.ini";
}

bool is_passed_over(const std::string& folder) {
  const std::string name = replace_all(lower_case(folder), "_", "-");
  return is_litter(folder) || name == "build" || name == "grader" || name.starts_with("build-") ||
         name.starts_with("cmake-build-");
}

Matcher::Matcher(const Course& course) {
  for (const Lesson& lesson : course.lessons()) {
    by_letters_[replace_all(lesson.name(), "-", "")] = &lesson;
    by_id_[lesson.id] = &lesson;
  }
}

/// The lesson whose name is a stretch of the file's, however either is spaced. Null unless one is.
const Lesson* Matcher::lesson_named_in(const std::string& file_name) const {
  const std::vector<std::string> runs = runs_in(file_name.substr(0, kLongestFileName));
  std::set<std::string> names;
  for (std::size_t first = 0; first < runs.size(); ++first) {
    std::string letters;
    for (std::size_t last = first; last < runs.size(); ++last) {
      letters += runs[last];
      if (by_letters_.contains(letters)) names.insert(letters);
    }
  }
  if (names.empty()) return nullptr;
  // warp_reduction.cu is for warp-reduction, although it also names reduction.
  const std::string longest = std::ranges::max(names, {}, &std::string::size);
  const bool holds_the_rest = std::ranges::all_of(
      names, [&](const std::string& name) { return longest.find(name) != std::string::npos; });
  return holds_the_rest ? by_letters_.at(longest) : nullptr;
}

/// What comes before `lessons/<a lesson>/`, if the path has that.
std::optional<std::string> Matcher::repository_of(const std::string& path) const {
  const std::vector<std::string> parts = split(path, '/');
  std::string before;
  for (std::size_t i = 0; i + 2 < parts.size(); before += parts[i++] + "/") {
    if (parts[i] == "lessons" && by_id_.contains(parts[i + 1])) return before;
  }
  return std::nullopt;
}

std::vector<std::string> Matcher::sort_into(Handin& handin, const std::vector<Found>& found) const {
  std::set<std::string> repositories;
  for (const Found& each : found) {
    if (auto root = repository_of(lower_case(each.file.path))) repositories.insert(*root);
  }

  std::vector<std::string> ignored;
  std::vector<Contender> contenders;
  for (const auto& [file, own_path, refusal] : found) {
    // In path order, the outermost comes first: a stale pack inside a clone is only part of it.
    const std::string path = lower_case(file.path);
    const auto root = std::ranges::find_if(
        repositories, [&](const std::string& top) { return path.starts_with(top); });
    const auto repository = root == repositories.end() ? std::nullopt : std::optional(*root);
    const std::string inner = repository ? path.substr(repository->size()) : "";
    const std::string name = lower_case(fs::path(own_path).filename());
    const Lesson* lesson = lesson_named_in(name);

    if (name == "baseline.cu" || comes_with_the_course(inner) ||
        (!refusal.empty() && !inner.empty() && !inner.starts_with("lessons/"))) {
      ignored.push_back(file.path);
    } else if (!refusal.empty()) {
      handin.refusals.push_back(file.path + " " + refusal);
    } else if (lesson == nullptr) {
      handin.strays.push_back(file);
    } else {
      contenders.push_back({file, lesson, repository, fit_of(inner, *lesson)});
    }
  }
  choose_among(contenders, handin);
  return ignored;
}

}  // namespace clinic
