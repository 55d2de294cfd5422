#pragma once

#include <map>
#include <string>
#include <vector>

#include "course/course.h"
#include "host/installation.h"
#include "sandbox/process.h"
#include "support/json.h"

namespace clinic {

/// A throwaway copy of a course, in a path with a space, in which tests run the real grader.
/// Tests run in the project's root folder.
class Workspace {
 public:
  struct Run {
    int exit = 0;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const { return Json::parse(out); }
    [[nodiscard]] Json result() const { return json().at("results").at(0); }
  };

  /// The real lessons, or those with these ids, and the real worker.
  static Workspace real(const std::vector<std::string>& ids = {});
  /// The one lesson of grader/testing/course, on the host worker and a mock sanitizer.
  static Workspace on_host();

  [[nodiscard]] Run grader(const std::vector<std::string>& arguments) const;

  /// For a test that starts and stops the grader itself.
  [[nodiscard]] Command command(const std::vector<std::string>& arguments) const;

  /// Runs `check LESSON --json` on this text as the learner's own file.
  [[nodiscard]] Run check(const std::string& lesson, const std::string& text) const;

  /// "working", "unsupported", "starved_once", "failing_inside", "racy" or "disk_filling".
  void use_mock_sanitizer(const std::string& behaviour);
  /// Makes this one of its tools write this log.
  void replay_sanitizer_log(const std::string& tool, const std::string& log);

  [[nodiscard]] fs::path program() const { return installation_.grader(); }
  [[nodiscard]] fs::path root() const { return scratch_.path() / "my course"; }

  std::map<std::string, std::string> environment;

 private:
  Workspace(Installation installation, const fs::path& course, const std::vector<std::string>& ids,
            bool mock_sanitizer);

  ScratchFolder scratch_;
  Installation installation_;
};

}  // namespace clinic
