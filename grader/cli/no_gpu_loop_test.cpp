// The learner's loop where there is only the simulator.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class LoopWithNoGpu : public testing::Test {
 protected:
  LoopWithNoGpu() { workspace.environment["CUDA_VISIBLE_DEVICES"] = ""; }

  [[nodiscard]] Json listed() const {
    return workspace.grader({"list", "--json"}).json()["lessons"][0];
  }

  void write_own(const std::string& solution) const {
    write_file(own_file, read_file("solutions/02-coalescing/" + solution));
  }

  Workspace workspace = Workspace::real({"02-coalescing", "03-wide-loads"});
  fs::path own_file = workspace.root() / "lessons/02-coalescing/coalescing.cu";
};

TEST_F(LoopWithNoGpu, MovesOnOnceTheFaultIsGoneAndGivesNoPoints) {
  write_own("variants/bigger_blocks.cu");
  EXPECT_THAT(workspace.grader({}).out, AllOf(HasSubstr("do not show a cure yet"),
                                              HasSubstr("Next: read lessons/02-coalescing")));
  write_own("variants/plain.cu");
  const Workspace::Run cured = workspace.grader({});
  EXPECT_EQ(cured.exit, 3);
  EXPECT_THAT(cured.out, AllOf(ContainsRegex("global loads +3[12][.0-9]+ +4.00"),
                               HasSubstr("Next: read lessons/03-wide-loads")));
  EXPECT_EQ(listed()["done_on_simulator"], true);
  EXPECT_EQ(listed()["status"], "not_timed");
  EXPECT_EQ(listed()["score"], nullptr);

  ASSERT_EQ(workspace.grader({"report"}).exit, 0);
  EXPECT_THAT(read_file(workspace.root() / "report.html"),
              AllOf(HasSubstr("done on the simulator"),
                    HasSubstr("0 of 20 points; 1 done on the simulator"), Not(HasSubstr("<svg"))));
}

TEST_F(LoopWithNoGpu, AWrongKernelWithoutTheFaultIsNotDone) {
  write_own("wrong/block_stride.cu");
  EXPECT_EQ(workspace.grader({"check", "--json"}).result()["counts"], nullptr);
  EXPECT_EQ(listed()["done_on_simulator"], false);
}

TEST_F(LoopWithNoGpu, AWrongStrideShowsWhereTheSeedMakesTheLargeCasesTooLargeToSimulate) {
  write_own("wrong/block_stride.cu");
  for (const char* seed : {"82", "105", "195", "198", "232"}) {
    EXPECT_EQ(workspace.grader({"check", "--json", "--seed", seed}).result()["status"],
              "wrong_answer")
        << seed;
  }
}

TEST_F(LoopWithNoGpu, ACureMustAlsoKeepToTheLessonsLimitsOnItsCounts) {
  write_own("variants/plain.cu");
  const fs::path settings = own_file.parent_path() / "lesson.yaml";
  const std::string stock = read_file(settings);
  const auto check_with = [&](const std::string& limits) {
    write_file(settings, stock + "counts_at_most: " + limits);
    return workspace.grader({"check", "2", "--json"}).result();
  };
  const Json counts = check_with("{instructions: 0.5, global loads: 0.5}")["counts"];
  EXPECT_EQ(counts["fault"], "remains");
  EXPECT_EQ(counts["limits_missed"], Json::parse(R"({"instructions":0.5})"));
  EXPECT_THAT(dump(check_with("{instrutions: 1}")["notes"]), HasSubstr("instrutions"));
  EXPECT_EQ(listed()["done_on_simulator"], false);
}

TEST_F(LoopWithNoGpu, CompareShowsWhichCountsChange) {
  write_own("variants/plain.cu");
  const Workspace::Run outcome = workspace.grader({"compare", "2"});
  EXPECT_EQ(outcome.exit, 3);
  EXPECT_THAT(outcome.out, ContainsRegex("coalescing.cu +the fault is gone"));
  EXPECT_THAT(outcome.out, ContainsRegex("global stores +3[12][.0-9]+ to 4.00"));
  EXPECT_THAT(outcome.out, ContainsRegex("bigger_blocks.cu +not cured"));
}

}  // namespace
}  // namespace clinic
