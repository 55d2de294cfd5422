#include "course/course.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "course/progress.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace clinic {
namespace {

class SmallCourse : public testing::Test {
 protected:
  SmallCourse() {
    add("01-fill-the-gpu", "title: One\npoints: 10\nthreshold: 50\n");
    add("11-fma", "title: Eleven\npoints: 5\nthreshold: 1.25\n");
  }

  void add(const std::string& id, const std::string& settings) const {
    write_file(root / "lessons" / id / "lesson.yaml", settings);
    for (const char* name : {"baseline.cu", "lesson.h", "test.cpp"}) {
      write_file(root / "lessons" / id / name, "starter");
    }
  }

  [[nodiscard]] std::string complaint_about(const std::string& settings) const {
    add("11-fma", settings);
    try {
      return Course(root).lessons().back().title;
    } catch (const InputError& error) {
      return error.what();
    }
  }

  static Result attempt(const std::string& source, Status status, std::optional<double> score) {
    Result result;
    result.lesson = "01-fill-the-gpu";
    result.status = status;
    result.score = score;
    result.provenance.source_hash = sha256(source);
    return result;
  }

  ScratchFolder scratch;
  fs::path root = scratch.path();
};

TEST_F(SmallCourse, FindsALessonByAnyOfItsNames) {
  const Course course(root);
  const std::string folder = root / "lessons/01-fill-the-gpu";
  for (const std::string& name : std::vector<std::string>{
           "1", "01", "fill-the-gpu", "Fill_The_GPU", "01-fill-the-gpu", folder, folder + "/"}) {
    EXPECT_EQ(course.find(name).id, "01-fill-the-gpu") << name;
  }
  for (const std::string& name :
       std::vector<std::string>{"", "0", "111", "fill", folder + "/baseline.cu"}) {
    EXPECT_THROW(std::ignore = course.find(name), InputError) << name;
  }
}

TEST_F(SmallCourse, ReadsSettingsAsEditorsSaveThem) {
  EXPECT_EQ(
      complaint_about("\xef\xbb\xbf# A note\r\n\r\ntitle: FMA\r\npoints: 5\r\nthreshold: 2\r\n"),
      "FMA");
}

TEST_F(SmallCourse, NamesTheLineAndCauseOfABadSetting) {
  using testing::EndsWith;
  EXPECT_THAT(complaint_about("title: x\npoints: 5\nthreshold: 1,25\n"),
              EndsWith("lesson.yaml:3: threshold must be a number"));
  EXPECT_THAT(complaint_about("title: x\npoints: 5\nthreshold: 1\n"), EndsWith("above 1"));
  EXPECT_THAT(complaint_about("title: x\npoints: .nan\nthreshold: 2\n"), EndsWith("above 0"));
  EXPECT_THAT(complaint_about("title: x\npionts: 5\n"),
              testing::HasSubstr(":2: there is no setting named pionts. Did you mean points?"));
  EXPECT_THAT(complaint_about("points: 5\npoints: 6\n"), EndsWith("points is set twice"));
  EXPECT_THAT(complaint_about("title: x\npoints: 5\n"), EndsWith("threshold is missing"));
  EXPECT_THAT(complaint_about("schema: 1\ntitle: x\npoints: 5\n"),
              EndsWith("threshold is missing"));
  EXPECT_THAT(complaint_about("schema: 2\nnew: x\n"), EndsWith("for a later version"));
  EXPECT_THAT(complaint_about(""), EndsWith("title is missing"));
  EXPECT_THAT(complaint_about("FMA"), EndsWith("expected lines of `name: value`"));
  EXPECT_THAT(complaint_about("title: x\n\tpoints: 5\n"), testing::HasSubstr("no tabs"));
}

TEST_F(SmallCourse, RefusesTwoLessonsWithOneNumber) {
  add("11-other", "title: x\npoints: 5\nthreshold: 2\n");
  EXPECT_THROW(Course{root}, InputError);
}

TEST_F(SmallCourse, AUsersLessonKeepsItsNumberAndNameAgainstALaterStockOne) {
  const std::string own = "title: x\npoints: 5\nthreshold: 2\n";
  add("25-warp-sort", own);
  add("26-softmax", own);
  for (const char* id : {"25-struct-of-arrays", "27-histogram", "30-softmax"})
    add(id, own + "part: 2\n");
  const Course course(root);
  EXPECT_EQ(course.find("25").id, "25-warp-sort");
  EXPECT_EQ(course.find("struct-of-arrays").short_name(), "25-struct-of-arrays");
  EXPECT_EQ(course.find("histogram").short_name(), "27");
  EXPECT_EQ(course.owner_of("softmax.cu")->id, "26-softmax");
  ASSERT_EQ(course.displaced().size(), 1);
  EXPECT_EQ(course.displaced()[0].id, "30-softmax");
}

TEST_F(SmallCourse, ReadsTheArchitectureThatALessonNeeds) {
  const auto needed = [&](const std::string& value) {
    add("11-fma", "title: x\npoints: 5\nthreshold: 2\nmin_architecture: " + value);
    return Course(root).find("11").needed_architecture;
  };
  EXPECT_EQ(needed("80").option_for(75), "-arch=sm_80");
  EXPECT_EQ(needed("sm_80").option_for(120), "-arch=sm_120");
  EXPECT_TRUE(needed("90a").allows(90));
  EXPECT_FALSE(needed("90a").allows(120));
  EXPECT_THAT(complaint_about("min_architecture: 8.0"), testing::EndsWith("such as 80, or 90a"));
}

TEST_F(SmallCourse, RefusesAnUnknownTimingAndALadderThatDoesNotRise) {
  EXPECT_THAT(complaint_about("timing: wall"), testing::EndsWith("gpu or end_to_end"));
  EXPECT_THAT(complaint_about("ladder: [{speedup: fast, step: a}]"),
              testing::HasSubstr("a list such as"));
  EXPECT_THAT(complaint_about("ladder: [{speedup: 3, step: a}, {speedup: 2, step: b}]"),
              testing::EndsWith("the one before it"));
}

TEST_F(SmallCourse, TheLoopStepsPastWhatTheSimulatorClearsOnlyUntilThereIsAGpu) {
  const Course course(root);
  const auto current_after = [&](const std::string& source, CountedFault fault) {
    write_file(course.lessons().front().learner_file(), source);
    Progress(course).record(attempt(source, Status::not_timed, std::nullopt), fault);
    return Progress(course).current()->number();
  };
  EXPECT_EQ(current_after("edit", CountedFault::remains), 1);
  EXPECT_EQ(current_after("starter", CountedFault::not_countable), 1);
  EXPECT_FALSE(Progress(course).was_ever_cured(course.lessons().front()));
  EXPECT_EQ(current_after("guess", CountedFault::not_countable), 11);
  EXPECT_EQ(current_after("cure", CountedFault::gone), 11);
  EXPECT_EQ(Progress(course).totals().passed, 0);

  Result on_gpu = attempt("starter", Status::too_slow, 0);
  on_gpu.lesson = "11-fma";
  on_gpu.provenance.gpu = "a card";
  Progress(course).record(on_gpu);
  EXPECT_EQ(Progress(course).current()->number(), 1);
}

TEST_F(SmallCourse, WithNoGpuAChangeThatCompilesIsEnoughWhereTheSimulatorCannotRunTheCure) {
  const auto current_after = [&](const std::string& source, Status status) {
    const Course course(root);
    write_file(course.lessons().front().learner_file(), source);
    Progress(course).record(attempt(source, status, std::nullopt));
    return Progress(course).current()->number();
  };
  EXPECT_EQ(current_after("cure", Status::not_timed), 1);
  add("01-fill-the-gpu", "title: One\npoints: 10\nthreshold: 50\nmin_architecture: 90a\n");
  EXPECT_EQ(current_after("starter", Status::not_timed), 1);
  EXPECT_EQ(current_after("typo", Status::compile_error), 1);
  EXPECT_EQ(current_after("cure", Status::not_timed), 11);
}

TEST_F(SmallCourse, AVerdictBelongsToTheTextThatEarnedIt) {
  const Course course(root);
  const Lesson& lesson = course.lessons().front();
  const auto status_with = [&](const std::string& source) {
    write_file(lesson.learner_file(), source);
    return Progress(course).standing(lesson).status;
  };
  EXPECT_EQ(status_with("starter"), "not_started");
  Result passed = attempt("cure", Status::passed, 10);
  passed.provenance.gpu = "a card";
  Progress(course).record(passed);
  Progress(course).record(attempt("cure", Status::not_timed, std::nullopt));
  EXPECT_EQ(status_with("cure, changed"), "edited");
  EXPECT_EQ(status_with("cure"), "passed");
  EXPECT_EQ(Progress(course).current()->id, "11-fma");
}

TEST_F(SmallCourse, OnlyAGpuReplacesAGpusVerdict) {
  const Course course(root);
  const Lesson& lesson = course.lessons().front();
  write_file(lesson.learner_file(), "cure");
  const auto after = [&](const char* gpu, Status status, std::optional<double> score) {
    Result result = attempt("cure", status, score);
    result.provenance.gpu = gpu;
    Progress(course).record(result);
    return Progress(course).standing(lesson).status;
  };
  EXPECT_EQ(after("", Status::compile_error, 0), "compile_error");
  EXPECT_EQ(after("", Status::not_timed, std::nullopt), "not_timed");
  EXPECT_EQ(after("small", Status::unsupported, std::nullopt), "unsupported");
  EXPECT_EQ(after("large", Status::too_slow, 4), "too_slow");
  EXPECT_EQ(after("", Status::wrong_answer, 0), "too_slow");
  EXPECT_EQ(after("large", Status::passed, 10), "passed");
  EXPECT_EQ(after("", Status::compile_error, 0), "passed");
  EXPECT_EQ(after("large", Status::grader_error, std::nullopt), "passed");
  EXPECT_EQ(after("small", Status::unsupported, std::nullopt), "passed");
  EXPECT_EQ(after("large", Status::wrong_answer, 0), "wrong_answer");
}

TEST_F(SmallCourse, GradersSideBySideLoseNoAttempt) {
  const Course course(root);
  parallel_for(
      8,
      [&](std::size_t i) {
        Progress(course).record(attempt(std::to_string(i), Status::passed, 10));
      },
      8);
  for (int i = 0; i < 8; ++i) {
    write_file(course.lessons().front().learner_file(), std::to_string(i));
    EXPECT_TRUE(Progress(course).standing(course.lessons().front()).passed()) << i;
  }
}

TEST_F(SmallCourse, ProgressThatCannotBeReadIsRefused) {
  const Course course(root);
  for (const char* text : {R"({"schema":1,"attempts":[{)", R"({"schema":2,"attempts":[]})"}) {
    write_file(root / ".clinic/progress.json", text);
    EXPECT_THROW(Progress{course}, InputError) << text;
  }
}

}  // namespace
}  // namespace clinic
