// The commands of the learner's loop.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text.h"
#include "testing/fixtures.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::HasSubstr;
using testing::Not;

class Learner : public testing::Test {
 protected:
  /// Gives lesson 02's starter's counters, whatever is profiled.
  void use_mock_ncu(const char* behaviour) {
    NcuPages pages = recorded_pages("02-coalescing", "starter");
    pages.source = replace_all(pages.source, "coalescing.cu", "scale.cu");
    workspace.environment["KERNEL_CLINIC_NCU"] = write_mock_ncu(tools.path(), behaviour, pages);
  }

  void add_to_settings(const std::string& lines) const {
    const fs::path settings = workspace.root() / "lessons/01-scale/lesson.yaml";
    write_file(settings, read_file(settings) + lines);
  }

  ScratchFolder tools;
  Workspace workspace = Workspace::on_host();
  fs::path own_file = workspace.root() / "lessons/01-scale/scale.cu";
};

TEST_F(Learner, VerifyRefusesAMisspeltFault) {
  add_to_settings("bottleneck: [uncoalesced_access, bank_conflict]\n");
  const Workspace::Run outcome = workspace.grader({"verify", "1"});
  EXPECT_EQ(outcome.exit, 2);
  EXPECT_THAT(outcome.err, HasSubstr("lesson.yaml names \"bank_conflict\""));
}

TEST_F(Learner, ExplainNamesTheFaultAndItsLessonAndKeepsTheReport) {
  use_mock_ncu("working");
  add_to_settings("bottleneck: [uncoalesced_access]\n");
  const Workspace::Run outcome = workspace.grader({"explain", "--keep", "kept.ncu-rep"});
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Main bottleneck: uncoalesced access   taught in 01-scale"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("load efficiency +12.5 +12.5"));
  EXPECT_THAT(outcome.out, HasSubstr("grader run 1 --cases -- compute-sanitizer"));
  EXPECT_EQ(read_file(workspace.root() / "kept.ncu-rep"), "a report\n");
  EXPECT_EQ(workspace.grader({"explain", "--keep", own_file}).exit, 2);
}

TEST_F(Learner, WithoutCountersExplainSaysHowToGetThem) {
  for (const auto& [ncu, advice] : {std::pair{"forbidden", "NVreg_RestrictProfilingToAdminUsers=0"},
                                    {"absent", "is not installed"}}) {
    use_mock_ncu(ncu);
    fs::remove(tools.path() / "bin/absent");
    const Json explanation = workspace.grader({"explain", "1", "--json"}).json()["explanation"];
    EXPECT_EQ(explanation["evidence"], "timing");
    EXPECT_THAT(explanation["notes"][0].get<std::string>(), HasSubstr(advice));
  }
}

TEST_F(Learner, AWrongKernelIsNotProfiled) {
  use_mock_ncu("working");
  const Workspace::Run wrong =
      workspace.grader({"explain", "--file", "solutions/01-scale/wrong/missing_tail.cu", "--json"});
  EXPECT_EQ(wrong.exit, 1);
  EXPECT_EQ(wrong.json()["explanation"]["evidence"], "compiler");
  write_file(own_file, "not CUDA");
  EXPECT_EQ(workspace.grader({"explain", "--json"}).json()["explanation"], nullptr);
}

TEST(WithNoGpu, ExplainCountsWhatTheCompilerMadeOfALine) {
  Workspace workspace = Workspace::real();
  workspace.environment["CUDA_VISIBLE_DEVICES"] = "";
  const Workspace::Run outcome = workspace.grader({"explain", "17"});
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Simulated: double precision   taught in 17-double-literals"));
  EXPECT_THAT(outcome.out, HasSubstr("14 | state = 0.7 * state + 0.3 * input;"));
}

TEST_F(Learner, RunPutsTheWorkerUnderAToolOnTheTerminal) {
  workspace.environment["MINE"] = "kept";
  const Workspace::Run outcome = workspace.grader(
      {"run", "1", "--debug", "--", "sh", "-c", R"(echo "$MINE --json"; exec "$0")"});
  EXPECT_EQ(outcome.exit, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "kept --json\n");
  EXPECT_EQ(workspace
                .grader({"run", "1", "--cases", "--file",
                         "solutions/01-scale/wrong/missing_tail.cu", "--", "env"})
                .exit,
            1);
  EXPECT_EQ(workspace.grader({"run", "1", "--", "no-such-tool"}).exit, 2);
  EXPECT_EQ(workspace.grader({"run", "1"}).exit, 2);
}

TEST_F(Learner, HintsComeOneAtATimeAndStay) {
  EXPECT_THAT(workspace.grader({"hint"}).out, HasSubstr("has no hints"));
  add_to_settings("hints: ['Why?', 'Because.']\n");
  EXPECT_THAT(workspace.grader({"hint"}).out, AllOf(HasSubstr("Why?"), Not(HasSubstr("Because."))));
  EXPECT_EQ(workspace.grader({"check"}).exit, 1);
  for (int again = 0; again < 2; ++again) {
    EXPECT_EQ(workspace.grader({"hint", "1", "--json"}).json()["hints"],
              Json::array({"Why?", "Because."}));
  }
}

TEST_F(Learner, PackWarnsOfAKernelThatIsKnownToFail) {
  const auto warnings = [&] { return workspace.grader({"pack", "--json"}).json()["warnings"]; };
  ASSERT_EQ(workspace.grader({"check"}).exit, 1);
  EXPECT_EQ(warnings(), Json::array());
  ASSERT_EQ(workspace.check("1", "not CUDA").exit, 1);
  EXPECT_THAT(dump(warnings()), HasSubstr("when it was last checked: compile error"));
}

TEST_F(Learner, ResetKeepsEveryVersion) {
  const std::string starter = read_file(own_file);
  std::vector<fs::path> backups;
  for (const char* text : {"first\r\n", "second"}) {
    write_file(own_file, text);
    backups.emplace_back(
        workspace.grader({"reset", "1", "--json"}).json()["backup"].get<std::string>());
    EXPECT_EQ(read_file(own_file), starter);
  }
  EXPECT_EQ(read_file(workspace.root() / backups[0]), "first\r\n");
  EXPECT_EQ(read_file(workspace.root() / backups[1]), "second");
  fs::remove(own_file);
  EXPECT_EQ(workspace.grader({"reset", "1", "--json"}).json()["backup"], nullptr);
  EXPECT_EQ(read_file(own_file), starter);
}

TEST_F(Learner, ResetChangesNothingIfItCannotKeepACopy) {
  write_file(workspace.root() / ".clinic/backups", "in the way");
  write_file(own_file, "mine");
  EXPECT_EQ(workspace.grader({"reset", "1"}).exit, 3);
  EXPECT_EQ(read_file(own_file), "mine");
}

TEST_F(Learner, ASlipGetsASuggestion) {
  const std::vector<std::pair<std::vector<std::string>, const char*>> slips{
      {{"chekc"}, "Did you mean check?"},
      {{"explian", "1"}, "Did you mean explain?"},
      {{"check", "--sed=4"}, "Did you mean --seed?"},
      {{"list", "--jsno"}, "Did you mean --json?"},
      {{"hint", "Scael"}, "Did you mean scale?"}};
  for (const auto& [line, suggestion] : slips)
    EXPECT_THAT(workspace.grader(line).err, HasSubstr(suggestion));
  EXPECT_THAT(workspace.grader({"check", "7"}).err, Not(HasSubstr("Did you mean")));
}

TEST_F(Learner, TheReportHoldsOnlyWhatIsStillTrueAndNoMarkupOfTheirs) {
  use_mock_ncu("working");
  const auto report = [&] {
    EXPECT_EQ(workspace.grader({"report"}).exit, 0);
    return read_file(workspace.root() / "report.html");
  };
  EXPECT_THAT(report(), HasSubstr("Nothing has been timed yet"));

  write_file(own_file, read_file(workspace.root() / "solutions/01-scale/scale.cu") +
                           "// </td><script>\xff\n");
  ASSERT_EQ(workspace.grader({"explain"}).exit, 0);
  EXPECT_EQ(workspace.grader({"list", "--json"}).json()["lessons"][0]["status"], "edited");
  EXPECT_THAT(report(), AllOf(HasSubstr("Main bottleneck"), Not(HasSubstr("<svg"))));
  ASSERT_EQ(workspace.grader({"check"}).exit, 0);
  EXPECT_THAT(report(), AllOf(HasSubstr("40.0x of 8.00x"), HasSubstr("Main bottleneck"),
                              HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script"))));

  write_file(own_file, "edited");
  EXPECT_THAT(report(),
              AllOf(HasSubstr("0 of 1 lesson passed"), Not(HasSubstr("Main bottleneck"))));
  EXPECT_EQ(workspace.grader({"report", "--out", own_file}).exit, 2);
  EXPECT_EQ(read_file(own_file), "edited");
}

}  // namespace
}  // namespace clinic
