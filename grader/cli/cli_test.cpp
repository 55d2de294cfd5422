#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  [[nodiscard]] Json listed() const {
    return workspace.grader({"list", "--json"}).json()["lessons"][0];
  }

  Workspace workspace = Workspace::on_host();
  fs::path own_file = workspace.root() / "lessons/01-scale/scale.cu";
  fs::path solutions = workspace.root() / "solutions/01-scale";
};

TEST_F(CommandLine, TheBareCommandLeadsThroughTheCourse) {
  const Workspace::Run before = workspace.grader({});
  EXPECT_EQ(before.exit, 1);
  EXPECT_THAT(before.out, HasSubstr("0 of 1 lesson passed"));
  EXPECT_THAT(before.out, HasSubstr("Not yet: 0 of 10 points"));
  EXPECT_THAT(before.out, HasSubstr("edit lessons/01-scale/scale.cu"));

  write_file(own_file, read_file(solutions / "scale.cu"));
  EXPECT_EQ(listed()["status"], "edited");
  EXPECT_THAT(workspace.grader({}).out, HasSubstr("Passed: 10 of 10 points. ★"));
  EXPECT_EQ(listed()["status"], "passed");
  EXPECT_THAT(workspace.grader({}).out, HasSubstr("Every lesson is passed"));
}

TEST_F(CommandLine, InitMakesAFreshCopyAndNeverTouchesAFolderInUse) {
  const Workspace real = Workspace::real();
  const fs::path copy = real.root() / "it's $mine";
  ASSERT_EQ(real.grader({"init", copy}).exit, 0);
  const fs::path lesson = copy / "lessons/02-coalescing";
  EXPECT_EQ(read_file(lesson / "coalescing.cu"), read_file(lesson / "baseline.cu"));

  write_file(lesson / "coalescing.cu", "my work");
  for (const fs::path& taken : {copy, lesson / "coalescing.cu", fs::path()})
    EXPECT_EQ(real.grader({"init", taken}).exit, 2) << taken;
  EXPECT_EQ(read_file(lesson / "coalescing.cu"), "my work");

  Command list = real.command({"list", "--json"});
  list.arguments.front() = copy / "grade";
  list.limits.output_bytes = std::size_t{1} << 20;
  EXPECT_EQ(Json::parse(run(list).output)["lessons"][1]["status"], "edited");
}

TEST_F(CommandLine, EveryCommandsHelpHasAnExampleOfIt) {
  EXPECT_EQ(workspace.grader({"--version"}).out, std::string(grader_version()) + "\n");
  std::vector<std::string> commands{""};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::string command = commands[i];
    const std::string help = workspace.grader(split(command + "--help", ' ')).out;
    if (!command.empty()) {
      EXPECT_THAT(help, HasSubstr("Example: grader " + std::string(trimmed(command))));
    }
    const std::size_t listed = lower_case(help).find("subcommands:");
    for (const std::string& line : lines_of(help.substr(std::min(listed, help.size())))) {
      if (line.starts_with("  ") && line[2] != ' ')
        commands.push_back(command + split(trimmed(line), ' ').front() + " ");
    }
  }
  EXPECT_THAT(commands, testing::IsSupersetOf({"init ", "class regrade "}));
}

TEST_F(CommandLine, ANewLessonJoinsTheCourseAndNeverReplacesOne) {
  EXPECT_EQ(workspace.grader({"new-lesson", "prefix-sum", "--json"}).json()["lesson"],
            "02-prefix-sum");
  EXPECT_EQ(workspace.grader({"list", "--json"}).json()["lessons"][1]["status"], "not_started");
  EXPECT_TRUE(fs::exists(workspace.root() / "solutions/02-prefix-sum/prefix_sum.cu"));
  EXPECT_THAT(read_file(workspace.root() / "lessons/02-prefix-sum/README.md"),
              HasSubstr("./grade check 2"));

  fs::create_directories(workspace.root() / "solutions/09-kept");
  for (const char* name :
       {"scale", "01-other", "001-other", "09-kept", "../up", "Two Words", "baseline", "7"}) {
    const Workspace::Run refused = workspace.grader({"new-lesson", name});
    EXPECT_EQ(refused.exit, 2) << name;
    EXPECT_THAT(refused.err, HasSubstr(name));
  }
  EXPECT_EQ(sorted_entries(workspace.root() / "lessons").size(), 2);
}

TEST_F(CommandLine, OtherFilesAreGradedButAreNotProgress) {
  EXPECT_EQ(workspace.grader({"check", "--all", "--solution"}).exit, 0);
  const Workspace::Run half =
      workspace.grader({"check", "--file", "solutions/01-scale/variants/half_way.cu"});
  EXPECT_THAT(half.out, HasSubstr("2.00x of the 8.00x needed"));
  EXPECT_THAT(half.out, HasSubstr("3.3 of 10 points"));
  EXPECT_EQ(listed(), Json::parse(R"({"id":"01-scale","title":"Scale","points":10,
      "status":"not_started","score":null,"speedup":null,"star":false,"done_on_simulator":false})"));
}

TEST_F(CommandLine, BadUsageIsStatusTwoAndStillJson) {
  const std::vector<std::vector<std::string>> lines{{"check", "7"},
                                                    {"check", "1", "--all"},
                                                    {"check", "1", "--file", "absent.cu"},
                                                    {"check", "1", "--file", "/dev/zero"},
                                                    {"check", "--seed", "-1"},
                                                    {"check", "solutions/01-scale/scale.cu"},
                                                    {"list", "--course", "absent"},
                                                    {"chekc"}};
  for (std::vector<std::string> line : lines) {
    line.emplace_back("--json");
    const Workspace::Run outcome = workspace.grader(line);
    EXPECT_EQ(outcome.exit, 2) << testing::PrintToString(line);
    EXPECT_EQ(outcome.json()["error"].get<std::string>() + "\n", outcome.err);
  }
}

TEST_F(CommandLine, ADeletedFileIsMissing) {
  fs::remove(own_file);
  const Json result = workspace.grader({"check", "1", "--json"}).result();
  EXPECT_EQ(result["status"], "missing");
  EXPECT_EQ(result["score"], 0);
}

TEST_F(CommandLine, DamagedProgressCostsNeitherTheVerdictNorTheFile) {
  const fs::path progress = workspace.root() / ".clinic/progress.json";
  write_file(progress, "{ half");
  const Workspace::Run outcome = workspace.grader({"check", "1"});
  EXPECT_THAT(outcome.out, HasSubstr("Not yet"));
  EXPECT_THAT(outcome.out, HasSubstr("was not saved"));
  EXPECT_EQ(read_file(progress), "{ half");
}

TEST_F(CommandLine, VerifyAcceptsASoundLessonAndNamesEachFlaw) {
  EXPECT_EQ(workspace.grader({"verify"}).exit, 0);

  const std::string cure = read_file(solutions / "scale.cu");
  write_file(solutions / "wrong/not_wrong.cu", cure);
  write_file(solutions / "variants/not_slow.cu", "// expect: too_slow\n" + cure);
  const Workspace::Run outcome = workspace.grader({"verify", "1", "--json"});
  EXPECT_EQ(outcome.exit, 1);
  const Json kernels = outcome.json()["kernels"];
  std::vector<std::string> flawed;
  for (const Json& kernel : kernels) {
    if (!kernel["ok"]) flawed.push_back(kernel["name"]);
  }
  EXPECT_THAT(flawed, testing::ElementsAre("variants/not_slow.cu", "wrong/not_wrong.cu"));

  write_file(solutions / "variants/unmarked.cu", cure);
  EXPECT_THAT(workspace.grader({"verify"}).err, HasSubstr("unmarked.cu needs a line"));
}

TEST_F(CommandLine, ALessonThatTheCardCannotShowEarnsNothingAndIsSteppedPast) {
  write_file(solutions / "variants/plain.cu", read_file(own_file));
  ASSERT_EQ(workspace.grader({"new-lesson", "next"}).exit, 0);
  const Workspace::Run starter = workspace.grader({"check", "--json"});
  EXPECT_EQ(starter.exit, 3);
  EXPECT_EQ(starter.result()["status"], "unsupported");
  EXPECT_EQ(starter.result()["score"], nullptr);
  EXPECT_EQ(listed()["status"], "unsupported");
  EXPECT_THAT(workspace.grader({"check", "1"}).out, HasSubstr("Next: read lessons/02-next"));
  EXPECT_THAT(workspace.grader({}).out,
              HasSubstr("0 of 1 lesson passed, 0 of 10 points; 1 unsupported on this GPU"));

  const Workspace::Run verified = workspace.grader({"verify", "1"});
  EXPECT_EQ(verified.exit, 3);
  EXPECT_THAT(verified.out, HasSubstr("01-scale is unsupported"));
}

TEST_F(CommandLine, ALessonForANewerCardIsUnsupportedWhateverTheFileHolds) {
  const fs::path settings = own_file.parent_path() / "lesson.yaml";
  write_file(settings, read_file(settings) + "min_architecture: 80\n");
  const Workspace::Run checked = workspace.check("1", "no kernel at all");
  EXPECT_EQ(checked.exit, 3);
  EXPECT_EQ(checked.result()["status"], "unsupported");
  EXPECT_EQ(checked.result()["score"], nullptr);
  EXPECT_THAT(dump(checked.result()), HasSubstr("sm_80 or newer, and this GPU is sm_75"));
  EXPECT_THAT(workspace.grader({}).out, HasSubstr("Every lesson that this GPU can show"));
  for (const char* command : {"verify", "calibrate", "compare", "explain"})
    EXPECT_EQ(workspace.grader({command, "1"}).exit, 3) << command;
}

TEST_F(CommandLine, CompareListsKernelsFromSlowestToFastest) {
  const Workspace::Run outcome = workspace.grader({"compare", "1", "--all"});
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_EQ(outcome.out,
            "the starter                               2.00 ms  1.00x\n"
            "lessons/01-scale/scale.cu                 2.00 ms  1.00x  too slow\n"
            "solutions/01-scale/variants/half_way.cu   1.00 ms  2.00x  too slow\n"
            "solutions/01-scale/variants/plain.cu       100 us  20.0x  passed\n"
            "solutions/01-scale/scale.cu               50.0 us  40.0x  passed\n");
  EXPECT_EQ(workspace.grader({"compare", "1", solutions / "wrong/missing_tail.cu"}).exit, 1);
  EXPECT_EQ(workspace.grader({"compare", "1", "absent.cu"}).exit, 2);
}

TEST_F(CommandLine, VerifyFailsATemptingVariantThatEarnsPoints) {
  const fs::path settings = own_file.parent_path() / "lesson.yaml";
  write_file(settings, read_file(settings) + "tempting_variants: [half_way.cu]\n");
  const Workspace::Run outcome = workspace.grader({"verify", "--seed", "77"});
  EXPECT_EQ(outcome.exit, 1);
  EXPECT_THAT(outcome.out, HasSubstr("It should be too_slow and score 0. --seed 77 repeats"));
}

TEST_F(CommandLine, CompareKeepsTheCuresBackUntilAPassAndWorksInAHandout) {
  const auto compared_in = [&](const char* course) {
    const Workspace::Run outcome = workspace.grader({"--course", course, "compare", "1", "--json"});
    EXPECT_EQ(outcome.exit, 0) << outcome.out;
    const Json results = outcome.json()["results"];
    std::vector<std::string> names;
    for (const Json& result : results)
      names.push_back(fs::path(result["provenance"]["file"].get<std::string>()).filename());
    return names;
  };
  const fs::path settings = own_file.parent_path() / "lesson.yaml";
  write_file(settings, read_file(settings) + "tempting_variants: [half_way.cu]\n");
  ASSERT_EQ(workspace.grader({"handout", "out"}).exit, 0);
  for (const char* course : {".", "out"})
    EXPECT_THAT(compared_in(course), testing::ElementsAre("scale.cu", "half_way.cu"));

  const std::string starter = read_file(own_file);
  ASSERT_EQ(workspace.check("1", read_file(solutions / "scale.cu")).exit, 0);
  write_file(own_file, starter);
  EXPECT_THAT(compared_in("."), testing::Contains("plain.cu"));
}

TEST_F(CommandLine, DoctorSaysWhetherGradingWorks) {
  EXPECT_THAT(workspace.grader({"doctor"}).out, HasSubstr("Ready to grade."));
  workspace.environment["CUDACXX"] = "/absent/nvcc";
  const Workspace::Run outcome = workspace.grader({"doctor"});
  EXPECT_EQ(outcome.exit, 3);
  EXPECT_THAT(outcome.out, HasSubstr("Install CUDA Toolkit"));
  EXPECT_EQ(workspace.grader({"check", "--json"}).result()["status"], "grader_error");
}

TEST(WithNoGpu, AKernelIsTestedAndNotTimed) {
  Workspace workspace = Workspace::real();
  workspace.environment["CUDA_VISIBLE_DEVICES"] = "";
  const Workspace::Run outcome = workspace.grader({"check", "1", "--json"});
  EXPECT_EQ(outcome.exit, 3);
  EXPECT_EQ(outcome.result()["status"], "not_timed");
  EXPECT_EQ(outcome.result()["score"], nullptr);
  EXPECT_THAT(outcome.result()["message"].get<std::string>(), HasSubstr("Grade on a machine with"));

  const Workspace::Run broken = workspace.check("1", "not CUDA");
  EXPECT_EQ(broken.exit, 1);
  EXPECT_EQ(broken.result()["status"], "compile_error");
}

}  // namespace
}  // namespace clinic
