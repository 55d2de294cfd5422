#include "course/lesson.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <cmath>
#include <regex>
#include <set>

#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace clinic {
namespace {

template <class Value>
Value as(const YAML::Node& value, const std::string& key, const char* kind) {
  try {
    return value.as<Value>();
  } catch (const YAML::BadConversion&) {
    throw YAML::Exception(value.Mark(), fmt::format("{} must be {}", key, kind));
  }
}

double number_above(double bound, const YAML::Node& value, const std::string& key) {
  const auto number = as<double>(value, key, "a number");
  if (std::isfinite(number) && number > bound) return number;
  throw YAML::Exception(value.Mark(), fmt::format("{} must be a number above {}", key, bound));
}

LaunchRule read_rule(const YAML::Node& value) {
  const auto counts =
      as<std::map<std::string, std::size_t>>(value, "rules", "whole numbers by name");
  if (counts.size() != 2 || !counts.contains("blocks_per_multiprocessor") ||
      !counts.contains("threads_per_block")) {
    throw YAML::Exception(value.Mark(),
                          "rules sets blocks_per_multiprocessor and threads_per_block");
  }
  return {counts.at("blocks_per_multiprocessor"), counts.at("threads_per_block")};
}

void read_settings(const YAML::Node& settings, Lesson& lesson) {
  if (!settings.IsMap()) throw YAML::Exception(settings.Mark(), "expected lines of `name: value`");
  std::set<std::string> seen;
  for (const auto& setting : settings) {
    const auto key = setting.first.as<std::string>();
    const YAML::Node value = setting.second;
    if (!seen.insert(key).second) throw YAML::Exception(value.Mark(), key + " is set twice");
    if (key == "title") {
      lesson.title = as<std::string>(value, key, "text");
    } else if (key == "points") {
      lesson.points = number_above(0, value, key);
    } else if (key == "threshold") {
      lesson.threshold = number_above(1, value, key);
    } else if (key == "heap_bytes") {
      lesson.heap_bytes = as<std::size_t>(value, key, "a whole number");
    } else if (key == "rules") {
      lesson.launch_rule = read_rule(value);
    } else if (key == "bottleneck") {
      lesson.bottleneck = as<std::vector<std::string>>(value, key, "a list of names");
    } else if (key == "hints") {
      lesson.hints = as<std::vector<std::string>>(value, key, "a list of texts");
    } else {
      throw YAML::Exception(setting.first.Mark(), "there is no setting named " + key);
    }
  }
  for (const std::string key : {"title", "points", "threshold"}) {
    if (!seen.contains(key)) throw YAML::Exception(YAML::Mark::null_mark(), key + " is missing");
  }
}

std::vector<fs::path> kernels_in(const fs::path& folder) {
  std::vector<fs::path> files = sorted_entries(folder);
  std::erase_if(files, [](const fs::path& file) {
    return file.extension() != ".cu" || file.filename().string().starts_with('.');
  });
  return files;
}

}  // namespace

bool Lesson::is_id(const std::string& name) {
  constexpr std::size_t kLongest = 64;
  // A lesson named "baseline" would give the learner the file that they are measured against.
  return name.size() <= kLongest &&
         std::regex_match(name, std::regex(R"(\d{2,4}(?!-baseline$)(-[a-z0-9]+)+)"));
}

Lesson Lesson::load(const fs::path& folder) {
  Lesson lesson;
  lesson.id = folder.filename();
  lesson.folder = folder;
  lesson.solution_folder = folder.parent_path().parent_path() / "solutions" / lesson.id;
  if (!is_id(lesson.id)) {
    throw InputError(fmt::format(
        "{}: a lesson's folder is named like 02-coalescing, in digits, small letters and hyphens",
        folder.string()));
  }
  for (const fs::path& file : {lesson.baseline(), lesson.header(), folder / "test.cpp"}) {
    if (!fs::exists(file)) throw InputError(file.string() + " is missing");
  }

  const fs::path settings = folder / "lesson.yaml";
  try {
    read_settings(YAML::Load(read_file(settings)), lesson);
  } catch (const YAML::Exception& error) {
    const std::string line = error.mark.is_null() ? "" : fmt::format(":{}", error.mark.line + 1);
    throw InputError(fmt::format("{}{}: {}", settings.string(), line, error.msg));
  }
  return lesson;
}

std::string Lesson::file_name() const { return replace_all(name(), "-", "_") + ".cu"; }

std::vector<fs::path> Lesson::variants() const { return kernels_in(solution_folder / "variants"); }

std::vector<fs::path> Lesson::wrong_kernels() const {
  return kernels_in(solution_folder / "wrong");
}

std::string Lesson::hash() const {
  std::vector<std::string> parts;
  for (const fs::path& file :
       {header(), folder / "test.cpp", folder / "lesson.yaml", baseline(), plain_cure()}) {
    parts.push_back(fs::exists(file) ? read_file(file) : "");
  }
  return sha256_of_parts(parts);
}

}  // namespace clinic
