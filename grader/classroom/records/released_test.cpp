// What users stored with release 0.1, in testing/released, opens whole.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "course/calibration.h"
#include "course/progress.h"
#include "result/result_json.h"
#include "support/error.h"
#include "support/stored.h"
#include "support/text.h"
#include "testing/classroom.h"

namespace clinic {
namespace {

using testing::HasSubstr;

constexpr const char* kReleased = "grader/testing/released/0.1";

/// Expects each value of `stored`, at any depth, to be in `reread` too.
void expect_kept(const Json& stored, const Json& reread) {
  for (const Json& change : Json::diff(stored, reread)) EXPECT_EQ(change["op"], "add") << change;
}

std::vector<Json> released_results() {
  std::vector<Json> results;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(fs::path(kReleased) / "results/records/gradings")) {
    if (entry.is_regular_file()) results.push_back(read_stored<Json>(entry).at("result"));
  }
  return results;
}

/// The released files, in a course whose lessons have all changed since.
class ReleasedFiles : public testing::Test {
 protected:
  ReleasedFiles() {
    fs::copy(kReleased, room.workspace.root(),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    edit_lessons();
    write_file(room.workspace.root() / "CHANGELOG.md", "# Changelog\n");
  }

  void edit_lessons() const {
    for (const Lesson& lesson : course.lessons()) {
      for (const fs::path& file : {lesson.header(), lesson.tests(), lesson.baseline()})
        write_file(file, read_file(file) + "// Changed.\n");
    }
  }

  static Json released(const std::string& name) {
    return read_stored<Json>(fs::path(kReleased) / name);
  }

  Classroom room{Workspace::real()};
  Course course{room.workspace.root()};
};

TEST_F(ReleasedFiles, ProgressKeepsEveryAttemptAndHint) {
  const Json first = room.workspace.grader({"list", "--json"}).json()["lessons"][0];
  EXPECT_EQ(first["status"], "passed");
  EXPECT_EQ(first["score"], 10);
  EXPECT_EQ(room.workspace.grader({"report"}).exit, 0);

  // This writes the file again.
  ASSERT_EQ(room.workspace.grader({"hint", "1"}).exit, 0);
  expect_kept(released(".clinic/progress.json"),
              read_stored<Json>(room.path(".clinic/progress.json")));
}

TEST_F(ReleasedFiles, TheClassExportsTheSameGrades) {
  EXPECT_EQ(room.run("show", {"1002", "--json"}).json()["total"], 54.83);
  for (int run = 0; run < 2; ++run) {
    const Workspace::Run exported = room.run("export", {"--json"});
    ASSERT_EQ(exported.exit, 0) << exported.out;
    EXPECT_EQ(exported.json()["changes"], Json::array());
    EXPECT_EQ(Json::parse(room.output("grades.json")), released("results/grades.json"));
  }
  EXPECT_EQ(room.output("overrides.yaml"),
            read_file(fs::path(kReleased) / "results/overrides.yaml"));
}

TEST_F(ReleasedFiles, AnInstructorsEditAfterTheUpgradeStillMakesResultsStale) {
  ASSERT_EQ(room.run("export").exit, 0);
  edit_lessons();
  EXPECT_EQ(room.run("export").exit, 3);
  EXPECT_EQ(room.student("1001")["lessons"]["02-coalescing"]["status"], "stale");
}

TEST_F(ReleasedFiles, PrivateTestsThatCameWithTheUpgradeAreNotTakenToBeApplied) {
  const fs::path tests = course.find("2").private_tests();
  write_file(tests, "// Some cases.\n");
  fs::last_write_time(tests, fs::last_write_time(tests) + std::chrono::years(10));
  EXPECT_THAT(room.run("export", {"--json"}).out,
              HasSubstr("private/tests/02-coalescing.cpp was saved after"));
  EXPECT_EQ(room.run("show", {"1002", "--json"}).json()["total"], 54.83);

  fs::last_write_time(tests, fs::last_write_time(tests) - std::chrono::years(30));
  EXPECT_THAT(room.run("export", {"--json"}).out, Not(HasSubstr("was saved after")));
}

TEST_F(ReleasedFiles, AnEditBetweenTheUpgradeAndTheFirstExportIsNotTakenToBeApplied) {
  const Lesson& lesson = course.find("2");
  for (const fs::path& file :
       {lesson.tests(), lesson.plain_cure(), lesson.folder / "lesson.yaml"}) {
    const fs::file_time_type upgraded = fs::last_write_time(file);
    fs::last_write_time(file, upgraded + std::chrono::years(10));
    EXPECT_THAT(room.run("export", {"--json"}).out,
                HasSubstr(file.filename().string() + " was saved after"));
    fs::last_write_time(file, upgraded);
  }
  EXPECT_EQ(room.run("export").exit, 0);
}

TEST_F(ReleasedFiles, FullMarksForALessonWithNoEffectStand) {
  const std::string hash =
      released("results/grades.json")["students"][0]["lessons"]["02-coalescing"]["source_hash"];
  const fs::path file =
      sorted_entries(room.path("results/records/gradings/02-coalescing/" + hash)).at(0);
  Json record = read_stored<Json>(file);
  record["result"].update({{"flags", {"no_effect"}}, {"target", nullptr}, {"speedup", 1.0}});
  write_stored(file, record);

  ASSERT_EQ(room.run("export").exit, 0);
  const Json mark = room.student("1001")["lessons"]["02-coalescing"];
  EXPECT_EQ(mark["score"], 60);
  EXPECT_EQ(mark["flags"], Json::array({"no_effect"}));
}

TEST_F(ReleasedFiles, ThePackIsReadAndItsStartersAreNotWork) {
  room.hand_in({{"ada/submission.zip", read_file(room.path("submission.zip"))}});
  const Json plan =
      room.workspace.grader({"class", "grade", "download", "--dry-run", "--json"}).json();
  EXPECT_EQ(plan["lessons"], Json::array({"01-fill-the-gpu"}));
  EXPECT_EQ(plan["students"][0]["files"].size(), 1);
  EXPECT_EQ(plan["problems"], Json::array());
}

TEST_F(ReleasedFiles, TheCalibrationLapsesAndIsNotLost) {
  EXPECT_EQ(Calibration::find(course.find("1"), "NVIDIA H200"), std::nullopt);
  Timing timing;
  timing.baseline.seconds = 2;
  timing.peers[Timing::kPlainCure].seconds = 1;
  const fs::path file =
      Calibration::of(course.find("3"), timing).save(course.find("3"), "NVIDIA H200");
  expect_kept(released("calibration/nvidia-h200.json"), read_stored<Json>(file));
}

TEST_F(ReleasedFiles, TheHandoutsListTellsAnEditFromAnOldFile) {
  const std::string edited = "lessons/01-fill-the-gpu/fill_the_gpu.cu";
  for (const std::string& name : {std::string("handout.json"), edited})
    write_file(room.path("old/" + name), read_file(room.path(name)));
  const Workspace::Run updated =
      room.workspace.grader({"handout", "old", "--lessons", "1", "--json"});
  ASSERT_EQ(updated.exit, 0) << updated.err;
  EXPECT_EQ(updated.json()["kept"], Json::array({edited}));
}

TEST(ReleasedResults, ReadBackWholeAndSayWhetherTheyWereRight) {
  const std::vector<Json> results = released_results();
  ASSERT_EQ(results.size(), 7);
  for (const Json& stored : results) {
    const Result result = stored;
    expect_kept(stored, result);
    EXPECT_EQ(result.found_right, result.speedup ? FoundRight::by_gpu : FoundRight::no);
  }
  Json simulated = results.front();
  simulated.update({{"status", "not_timed"}, {"simulated", true}, {"sanitizers", "clean"}});
  EXPECT_EQ(simulated.get<Result>().found_right, FoundRight::by_simulator);
  simulated["sanitizers"] = "not_run";
  EXPECT_EQ(simulated.get<Result>().found_right, FoundRight::no);
}

TEST(ReleasedResults, AreDamagedWithoutAnyOneFieldOrWithAWrongType) {
  for (const Json& stored : released_results()) {
    std::vector<Json::json_pointer> objects{Json::json_pointer(), Json::json_pointer("/cases"),
                                            Json::json_pointer("/provenance")};
    if (!stored["timing"].is_null()) objects.emplace_back("/timing");
    for (const Json::json_pointer& object : objects) {
      for (const auto& [name, value] : stored[object].items()) {
        Json damaged = stored;
        damaged[object][name] = value.is_boolean() ? Json(1) : Json(true);
        EXPECT_THROW(damaged.get<Result>(), Json::exception) << name;
        damaged[object].erase(name);
        EXPECT_THROW(damaged.get<Result>(), Json::exception) << name;
      }
    }
  }
}

TEST(ReleasedResults, MayGainFieldsAndNamesButNotWrongTypes) {
  Json later = released_results().front();
  later.update({{"a_later_field", 1}, {"flags", {"a_later_flag", "beats_floor"}}});
  EXPECT_THAT(later.get<Result>().flags, testing::ElementsAre(Flag::beats_floor));

  later["provenance"]["architecture"] = "sm_90";
  try {
    parse_stored<Result>(stored_text(later), "result.json");
    ADD_FAILURE() << "It was read.";
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), HasSubstr("result.json is damaged"));
  }
}

}  // namespace
}  // namespace clinic
