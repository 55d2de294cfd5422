#pragma once

#include <map>
#include <string>
#include <vector>

#include "testing/workspace.h"

namespace clinic {

/// A workspace with a download in `download/`, whose results go to `results/`.
struct Classroom {
  Workspace workspace;

  [[nodiscard]] fs::path path(const std::string& name) const { return workspace.root() / name; }

  void hand_in(const std::map<std::string, std::string>& files) const {
    for (const auto& [name, text] : files) write_file(path("download/" + name), text);
  }

  [[nodiscard]] Workspace::Run grade(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"class", "grade", "download", "--out", "results"});
    return workspace.grader(options);
  }

  /// Runs `class VERB results ...`.
  [[nodiscard]] Workspace::Run run(const std::string& verb,
                                   std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"class", verb, "results"});
    return workspace.grader(options);
  }

  [[nodiscard]] std::string output(const std::string& name) const {
    return read_file(path("results/" + name));
  }

  /// One student's object in grades.json.
  [[nodiscard]] Json student(const std::string& id) const {
    const Json grades = Json::parse(output("grades.json"));
    for (const Json& each : grades.at("students")) {
      if (each.at("id") == id) return each;
    }
    throw std::runtime_error("grades.json has no student " + id);
  }

  /// How many gradings are on record.
  [[nodiscard]] std::size_t gradings() const {
    std::size_t count = 0;
    for (const fs::path& lesson : sorted_entries(path("results/records/gradings"))) {
      for (const fs::path& job : sorted_entries(lesson)) {
        for (const fs::path& file : sorted_entries(job))
          count += file.extension() == ".json" ? 1U : 0U;
      }
    }
    return count;
  }
};

}  // namespace clinic
