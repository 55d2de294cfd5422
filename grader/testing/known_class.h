#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>

#include "support/text.h"
#include "testing/classroom.h"
#include "testing/known_result.h"

namespace clinic {

/// A class whose kernels have their results on record, so that grading it runs no kernel.
class KnownClass : public testing::Test {
 protected:
  using Totals = std::map<std::string, std::optional<double>>;
  static constexpr auto kNoTotal = std::nullopt;

  KnownClass() { room.workspace.environment["CUDA_VISIBLE_DEVICES"] = ""; }

  /// A new kernel, which earns this in one lesson and 0 in the other of lessons 1 and 2.
  std::string kernel(int lesson, double score) {
    std::string text =
        fmt::format("void solve(const Args&, cudaStream_t) {{ work({}); }}\n", ++count);
    for (const int each : {1, 2}) know(each, {text}, each == lesson ? score : 0);
    return text;
  }

  void know(int lesson, const KernelFiles& files, double score,
            Status if_zero = Status::wrong_answer) const {
    record_result(Records(room.path("results")), course.find(std::to_string(lesson)), files, score,
                  if_zero);
  }

  [[nodiscard]] std::string starter(int lesson) const {
    std::string text = read_file(course.find(std::to_string(lesson)).baseline());
    know(lesson, {text}, 0, Status::too_slow);
    return text;
  }

  void save(const std::string& name, const std::string& text) const {
    write_file(room.path(name), text);
  }

  void replace_download(const std::map<std::string, std::string>& files) const {
    fs::remove_all(room.path("download"));
    room.hand_in(files);
  }

  /// Grades the download. Whoever has no total must be named in a problem, and the status be 3.
  Totals grade(std::vector<std::string> options = {}) {
    options.emplace_back("--json");
    const Workspace::Run outcome = room.grade(options);
    last = outcome.json();
    Totals totals;
    bool is_unresolved = false;
    for (const Json& student : last.value("students", Json::array())) {
      totals[student["id"]] = student["total"].get<std::optional<double>>();
      if (!student["total"].is_null() || student["excused"] == true) continue;
      is_unresolved = true;
      EXPECT_THAT(problems(), testing::HasSubstr(student["id"].get<std::string>()));
    }
    EXPECT_EQ(outcome.exit, is_unresolved ? 3 : 0) << outcome.err;
    return totals;
  }

  [[nodiscard]] std::string problems() const {
    std::string all;
    for (const Json& problem : last["problems"]) all += problem.get<std::string>() + "\n";
    return all;
  }

  [[nodiscard]] std::string refusal(const std::vector<std::string>& options = {}) const {
    const Workspace::Run outcome = room.grade(options);
    EXPECT_EQ(outcome.exit, 2) << outcome.out;
    return outcome.err;
  }

  Classroom room{Workspace::real({"01-fill-the-gpu", "02-coalescing", "03-wide-loads"})};
  Course course{room.workspace.root()};
  Json last;
  int count = 0;
};

}  // namespace clinic
