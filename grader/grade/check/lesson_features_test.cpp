// A lesson with 16-bit reals, sm_90a and a refused library, on the simulator.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "result/result_json.h"
#include "support/text.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::HasSubstr;

class NarrowLesson : public testing::Test {
 protected:
  NarrowLesson() {
    workspace.environment["CUDA_VISIBLE_DEVICES"] = "";
    fs::copy("grader/testing/narrow_lesson", folder);
    write_file(folder / "narrow.cu", starter);
  }

  [[nodiscard]] Result grade(const std::string& from, const std::string& to) const {
    return workspace.check("90", replace_all(starter, from, to)).result();
  }

  Workspace workspace = Workspace::real({"01-fill-the-gpu"});
  fs::path folder = workspace.root() / "lessons/90-narrow";
  std::string starter = read_file("grader/testing/narrow_lesson/baseline.cu");
};

TEST_F(NarrowLesson, IsGradedByItsOwnTypesArchitectureAndRule) {
  const Result right = workspace.grader({"check", "90", "--arch", "75", "--json"}).result();
  EXPECT_EQ(right.found_right, FoundRight::by_simulator) << right.message;
  EXPECT_EQ(right.provenance.architecture, 90);

  // An unwritten half must not pass for a small value.
  const Result unwritten = grade("i < args.n", "i < args.n && i != 2");
  EXPECT_EQ(unwritten.status, Status::wrong_answer);
  EXPECT_THAT(unwritten.message, HasSubstr("new_halves[2] is nan"));

  const Result library = grade("mine", "cub");
  EXPECT_EQ(library.status, Status::rule_broken);
  EXPECT_THAT(library.message, HasSubstr("In real code that is the right choice"));
}

TEST_F(NarrowLesson, SaysThatAMainIsNotRun) {
  const auto mentions_main = testing::Contains(HasSubstr("main() is not run"));
  EXPECT_THAT(grade("void solve(", "int main() {}\nvoid solve(").notes, mentions_main);
  EXPECT_THAT(grade("void solve(", "void solve (").notes, testing::Not(mentions_main));
}

}  // namespace
}  // namespace clinic
