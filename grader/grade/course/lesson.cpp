#include "course/lesson.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "compile/kernel_files.h"
#include "course/originals.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/yaml.h"

namespace clinic {
namespace {

LaunchRule read_rule(const Setting& setting) {
  const auto counts = setting.as<std::map<std::string, std::size_t>>("whole numbers by name");
  if (counts.size() != 2 || !counts.contains("blocks_per_multiprocessor") ||
      !counts.contains("threads_per_block")) {
    setting.refuse("rules sets blocks_per_multiprocessor and threads_per_block");
  }
  return {counts.at("blocks_per_multiprocessor"), counts.at("threads_per_block")};
}

NeededArchitecture read_architecture(const Setting& setting) {
  const std::string text = lower_case(setting.as<std::string>("a number such as 80, or 90a"));
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((?:sm_)?([7-9]\d|[1-9]\d\d)(a?))")))
    setting.refuse("min_architecture must be a number such as 80, or 90a");
  return {std::stoi(parts[1]), parts[2] == "a"};
}

bool read_end_to_end(const Setting& setting) {
  const std::string text = lower_case(setting.as<std::string>("gpu or end_to_end"));
  if (text != "gpu" && text != "end_to_end") setting.refuse("timing must be gpu or end_to_end");
  return text == "end_to_end";
}

std::vector<LadderStep> read_ladder(const Setting& setting) {
  constexpr const char* kForm = "a list such as [{speedup: 2.5, step: shared tiles}]";
  std::vector<LadderStep> ladder;
  for (auto& entry : setting.as<std::vector<std::map<std::string, std::string>>>(kForm)) {
    char* end = nullptr;
    const double speedup = std::strtod(entry["speedup"].c_str(), &end);
    if (entry["step"].empty() || entry.size() != 2 || *end != '\0' || !std::isfinite(speedup))
      setting.refuse(std::string("ladder must be ") + kForm);
    if (speedup <= (ladder.empty() ? 1 : ladder.back().speedup))
      setting.refuse("each speedup of ladder must be above 1, and above the one before it");
    ladder.push_back({speedup, entry["step"]});
  }
  return ladder;
}

void read_lesson_setting(const Setting& setting, Lesson& lesson) {
  const std::string key = setting.key();
  if (key == "title") {
    lesson.title = setting.as<std::string>("text");
  } else if (key == "part") {
    lesson.part = setting.as<int>("a whole number");
  } else if (key == "min_architecture") {
    lesson.needed_architecture = read_architecture(setting);
  } else if (key == "refused_library_kernels") {
    lesson.refused_library_kernels = setting.as<std::vector<std::string>>("a list of names");
  } else if (key == "timing") {
    lesson.end_to_end = read_end_to_end(setting);
  } else if (key == "ladder") {
    lesson.ladder = read_ladder(setting);
  } else if (key == "points") {
    lesson.points = setting.number_above(0);
  } else if (key == "threshold") {
    lesson.scoring.threshold = setting.number_above(1);
  } else if (key == "share_of_cure") {
    lesson.scoring.share_of_cure = setting.number_between(0.1, 0.9);
  } else if (key == "credit_from") {
    lesson.scoring.credit_from = setting.number_above(1);
  } else if (key == "heap_bytes") {
    lesson.heap_bytes = setting.as<std::size_t>("a whole number");
  } else if (key == "rules") {
    lesson.launch_rule = read_rule(setting);
  } else if (key == "bottleneck") {
    lesson.bottleneck = setting.as<std::vector<std::string>>("a list of names");
  } else if (key == "hints") {
    lesson.hints = setting.as<std::vector<std::string>>("a list of texts");
  } else if (key == "counts_at_most") {
    lesson.counts_at_most = setting.as<std::map<std::string, double>>("numbers by name");
  } else if (key == "tempting_variants") {
    lesson.tempting_variants = setting.as<std::vector<std::string>>("a list of file names");
  } else {
    setting.refuse_as_unknown({"title", "points", "threshold", "share_of_cure", "credit_from",
                               "heap_bytes", "rules", "bottleneck", "hints", "part",
                               "min_architecture", "refused_library_kernels", "tempting_variants",
                               "counts_at_most", "timing", "ladder"});
  }
}

/// Line ends are left out, since a checkout on Windows changes them.
std::string hash_of(const std::vector<fs::path>& files, std::string settings) {
  std::vector<std::string> parts{std::move(settings)};
  for (const fs::path& file : files) {
    parts.push_back(fs::exists(file) ? replace_all(read_file(file), "\r\n", "\n") : "");
  }
  return sha256_of_parts(parts);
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
  static const std::regex form(R"(\d{2,4}(?!-baseline$)(-[a-z0-9]+)+)");
  return name.size() <= kLongest && std::regex_match(name, form);
}

Lesson Lesson::load(const fs::path& course_root, const fs::path& folder) {
  Lesson lesson;
  lesson.id = folder.filename();
  lesson.folder = folder;
  lesson.course_root = course_root;
  lesson.solution_folder = folder.parent_path().parent_path() / "solutions" / lesson.id;
  if (!is_id(lesson.id)) {
    throw InputError(fmt::format(
        "{}: a lesson's folder is named like 02-coalescing, in digits, small letters and hyphens",
        folder.string()));
  }
  for (const fs::path& file : {lesson.baseline(), lesson.header(), lesson.tests()}) {
    const bool can_be_reset =
        fs::exists(course_root / Originals::kFolder / lesson.id / file.filename());
    if (!fs::exists(file) && !can_be_reset) {
      throw InputError(file.string() +
                       " is missing. Put it back, from Git or from a new copy of the course");
    }
  }

  const fs::path settings = folder / "lesson.yaml";
  std::set<std::string> seen;
  read_settings(settings, [&](const Setting& setting) {
    read_lesson_setting(setting, lesson);
    seen.insert(setting.key());
  });
  for (const char* key : {"title", "points", "threshold"}) {
    if (!seen.contains(key))
      throw InputError(fmt::format("{}: {} is missing", settings.string(), key));
  }
  return lesson;
}

std::string Lesson::file_name() const { return replace_all(name(), "-", "_") + ".cu"; }

std::vector<fs::path> Lesson::headers_of(std::vector<fs::path> sources) const {
  sources.push_back(header());
  const std::size_t given = sources.size();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!fs::exists(sources[i])) continue;
    for (const std::string& name : quoted_includes(read_file(sources[i]))) {
      for (const fs::path& place : {sources[i].parent_path(), folder}) {
        const fs::path file = (place / name).lexically_normal();
        if (fs::is_regular_file(file) && *file.lexically_relative(course_root).begin() != ".." &&
            std::ranges::count(sources, file) == 0)
          sources.push_back(file);
      }
    }
  }
  return {sources.begin() + static_cast<std::ptrdiff_t>(given), sources.end()};
}

std::vector<std::string> Lesson::private_prefixes() const {
  if (!fs::exists(private_tests())) return {};
  const std::string text = read_file(private_tests());
  const std::regex instantiation(R"(INSTANTIATE_\w+\s*\(\s*(\w*))");
  return {std::sregex_token_iterator(text.begin(), text.end(), instantiation, 1), {}};
}

std::vector<fs::path> Lesson::variants() const { return kernels_in(solution_folder / "variants"); }

std::vector<fs::path> Lesson::wrong_kernels() const {
  return kernels_in(solution_folder / "wrong");
}

std::vector<fs::path> Lesson::tempting_variant_files() const {
  const std::vector<fs::path> all = fs::exists(course_root / handed_out_variants())
                                        ? kernels_in(course_root / handed_out_variants())
                                        : variants();
  std::vector<fs::path> files;
  for (const std::string& name : tempting_variants) {
    const auto found = std::ranges::find(all, fs::path(name), &fs::path::filename);
    if (found == all.end()) {
      throw InputError(fmt::format("{}: tempting_variants names {}, which is not a variant of {}",
                                   shown_path(folder / "lesson.yaml"), name, id));
    }
    files.push_back(*found);
  }
  return files;
}

std::string Lesson::starter_hash() const { return hash_of({baseline()}, ""); }

std::string Lesson::cure_hash() const { return hash_of({plain_cure()}, ""); }

bool Lesson::has_cure(const std::string& hash) const {
  return !fs::exists(plain_cure()) || hash == cure_hash();
}

std::string Lesson::problem_hash() const {
  std::vector<fs::path> files{header(), tests(), baseline()};
  std::ranges::copy(headers_of({tests()}), std::back_inserter(files));
  return hash_of(files, "");
}

std::string Lesson::hash() const {
  const LaunchRule rule = launch_rule.value_or(LaunchRule{});
  std::string settings = fmt::format("{} {} {} {}", scoring.threshold, heap_bytes,
                                     rule.blocks_per_multiprocessor, rule.threads_per_block);
  // Only where they are set, since stored records are found by this hash.
  if (scoring.share_of_cure != Scoring{}.share_of_cure ||
      scoring.credit_from != Scoring{}.credit_from)
    settings += fmt::format(" {} {}", scoring.share_of_cure, scoring.credit_from);
  if (needed_architecture.number > 0) settings += " " + needed_architecture.name_for(0);
  if (end_to_end) settings += " end_to_end";
  for (const std::string& name : refused_library_kernels) settings += " " + name;
  return hash_of(verdict_files(), settings);
}

std::vector<fs::path> Lesson::verdict_files() const {
  std::vector<fs::path> files{header(), tests(), baseline(), private_tests(), plain_cure()};
  std::ranges::copy(headers_of({tests(), private_tests()}), std::back_inserter(files));
  return files;
}

}  // namespace clinic
