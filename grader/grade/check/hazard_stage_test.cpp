// How the sanitizers' findings and the simulator's are weighed. The logs in fixtures/ are from an
// H200, cut to their first reports.

#include "check/hazard_stage.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "result/result_json.h"
#include "support/text.h"
#include "testing/host_kernel.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string recorded_log(const std::string& name) {
  return read_file("grader/grade/check/fixtures/" + name + ".log");
}

TEST(SanitizerLog, IsCleanOnlyWithASummaryOfNothing) {
  const std::string banner = "========= COMPUTE-SANITIZER\n";
  EXPECT_TRUE(SanitizerLog::parse(banner + "========= ERROR SUMMARY: 0 errors\n").clean);
  EXPECT_TRUE(SanitizerLog::parse(banner + "========= RACECHECK SUMMARY: 0 hazards displayed (0 "
                                           "errors, 0 warnings)\n")
                  .clean);
  EXPECT_FALSE(SanitizerLog::parse(banner).clean);
  EXPECT_FALSE(SanitizerLog::parse(banner + "========= ERROR SUMMARY: 10 errors\n").clean);

  const SanitizerLog log =
      SanitizerLog::parse(banner +
                          "========= Invalid __global__ write of size 4 bytes\n"
                          "=========     at mix(Args)+0xc0 in /tmp/a b/cure.cu:8\n"
                          "========= \n"
                          "========= Invalid __global__ read of size 4 bytes\n"
                          "========= ERROR SUMMARY: 0 errors\n");
  EXPECT_FALSE(log.clean);
  EXPECT_EQ(log.reports.at(0).text,
            "Invalid __global__ write of size 4 bytes\n  at mix(Args)+0xc0 in cure.cu:8");
}

TEST(SanitizerLog, FindsTheFileAfterAVeryLongName) {
  const SanitizerReport report =
      SanitizerLog::parse(recorded_log("tile_of_four_warps.racecheck")).reports.at(0);
  EXPECT_THAT(report.files, ElementsAre("reduce.h", "coalesced_reduce.h"));
  EXPECT_THAT(report.text, HasSubstr("... in coalesced_reduce.h:66"));
  EXPECT_LT(report.text.size(), 600);
}

TEST(SanitizerFindings, AreBelievedByTheirKindAndPlace) {
  const Source source{"reduction.cu", "", ""};
  const auto certainties = [&](const std::string& name, const std::string& ptx = "") {
    std::vector<Certainty> all;
    for (const SanitizerReport& report : SanitizerLog::parse(recorded_log(name)).reports) {
      if (!report.files.empty())
        all.push_back(certainty_of(report, source, ModuleTraits::of_ptx(ptx)));
    }
    return all;
  };
  using enum Certainty;
  EXPECT_THAT(certainties("cuda_barrier.synccheck"), ElementsAre(none, none));
  EXPECT_THAT(certainties("tile_of_four_warps.racecheck"), ElementsAre(none, none));
  EXPECT_THAT(certainties("mask_without_own_lane.synccheck"),
              ElementsAre(unless_simulator_clears, unless_simulator_clears));
  EXPECT_THAT(certainties("tile_then_own_race.racecheck"), ElementsAre(none, none, certain));
  EXPECT_THAT(certainties("tile_then_own_race.racecheck", "ld.acquire.cta.u32"),
              ElementsAre(none, none, unless_simulator_clears));
  EXPECT_THAT(certainties("tile_then_own_race.racecheck", "ld.acquire.cta.u32 st.volatile.shared"),
              ElementsAre(none, none, unless_simulator_clears));
  EXPECT_THAT(certainties("tile_then_own_race.racecheck", "membar.gl st.volatile.shared"),
              ElementsAre(none, none, certain));
}

TEST(SanitizerFindings, InDoubtStandOnlyWhereTheSimulatorCouldNotTell) {
  const Failure race{Status::wrong_answer, "racecheck's", Cause::race};
  const auto weighed = [&](Certainty certainty, const SecondOpinion& simulator) {
    Result result;
    const HazardFindings findings{{{SanitizerTool::racecheck, race, certainty}}, simulator};
    const std::optional<Failure> failure = findings.weigh(result);
    return failure ? failure->message : name_of(result.sanitizers);
  };
  SecondOpinion clears;
  clears.looked = true;
  SecondOpinion unable;
  unable.obstacle = {Status::not_timed, "", Cause::unsupported};
  SecondOpinion unfinished = clears;
  unfinished.obstacle = {Status::not_timed, "", Cause::out_of_time};
  SecondOpinion objects;
  objects.hazard = {Status::wrong_answer, "the simulator's", Cause::race};

  EXPECT_EQ(weighed(Certainty::certain, clears), "racecheck's");
  EXPECT_EQ(weighed(Certainty::unless_simulator_clears, clears), "clean");
  EXPECT_EQ(weighed(Certainty::unless_simulator_clears, unable), "racecheck's");
  EXPECT_EQ(weighed(Certainty::unless_simulator_clears, unfinished), "racecheck's");
  EXPECT_EQ(weighed(Certainty::none, clears), "clean");
  EXPECT_EQ(weighed(Certainty::none, unable), "unavailable");
  EXPECT_THAT(weighed(Certainty::none, objects), testing::EndsWith("the simulator's"));
}

/// The host worker's kernels are host code, so these launch a real one only on the simulator.
class BesideAGpu : public testing::Test {
 protected:
  /// A kernel that is right on the host worker. Its device code starts on line 3.
  static std::string kernel(const std::string& device_code, const std::string& shared_bytes = "0") {
    return host_kernel(
        "if (reinterpret_cast<std::size_t>(args.out) >> 56 == 0) return scale(args, args.n);\n"
        "work<<<args.n / 64 + 1, 64, " +
            shared_bytes + ">>>(args.x, args.out, args.a, args.n);",
        "__global__ void work(const float* x, float* out, float a, size_t n) {\n"
        "  const size_t i = blockIdx.x * 64 + threadIdx.x;\n" +
            device_code + "}\n");
  }
  [[nodiscard]] Result grade(const std::string& device_code) const {
    return workspace.check("1", kernel(device_code)).result();
  }

  const std::string right = "__syncthreads(); if (i < n) out[i] = a * x[i];";
  const std::string race =
      "__shared__ int words[64]; words[threadIdx.x] = i; if (i < n) out[i] = words[63 - "
      "threadIdx.x];";
  Workspace workspace = Workspace::on_host();
};

TEST_F(BesideAGpu, TheSimulatorLooksForHazardsAndForNothingElse) {
  const Result clean = grade(right);
  EXPECT_EQ(clean.status, Status::passed);
  using enum SanitizerTool;
  EXPECT_THAT(clean.sanitizer_tools, ElementsAre(memcheck, racecheck, synccheck, simulator));

  const Result racy = grade(race);
  EXPECT_EQ(racy.cause, Cause::race);
  EXPECT_EQ(racy.score, 0);
  EXPECT_THAT(racy.message, HasSubstr("lessons/01-scale/scale.cu:3"));

  for (const char* code : {"if (i < n) out[i] = 0;", R"(asm volatile("pmevent 1;");)"}) {
    const Result unharmed = grade(code);
    EXPECT_EQ(unharmed.status, Status::passed) << code;
    EXPECT_FALSE(unharmed.was_checked_by(simulator));
    EXPECT_THAT(unharmed.notes.at(0), HasSubstr("no second opinion"));
  }
}

TEST_F(BesideAGpu, AWrongValueDoesNotHideAHazardInALaterCase) {
  EXPECT_EQ(grade("if (i < n || n == 1025) out[i] = 0;").cause, Cause::bad_access);
}

TEST_F(BesideAGpu, AHazardAtTheTimedSizeAloneIsFoundByCheckAndByCompare) {
  const Result result = grade("if (n > 100000) {" + race + "}" + right);
  EXPECT_EQ(result.cause, Cause::race);
  EXPECT_THAT(result.message, HasSubstr("as in a benchmark"));
  EXPECT_EQ(
      workspace.grader({"compare", "1", "lessons/01-scale/scale.cu", "--json"}).result()["cause"],
      "race");
}

TEST_F(BesideAGpu, TheSimulatorStandsInForASanitizerThatDoesNotWork) {
  workspace.use_mock_sanitizer("unsupported");
  const Result result = grade(right);
  EXPECT_EQ(result.sanitizers, SanitizerState::clean);
  EXPECT_THAT(result.sanitizer_tools, ElementsAre(SanitizerTool::simulator));
  EXPECT_EQ(grade(race).status, Status::wrong_answer);
  EXPECT_EQ(grade("if (i < n) out[i] = 0;").sanitizers, SanitizerState::unavailable);
}

TEST_F(BesideAGpu, ASanitizerThatLackedMemoryIsRunAgain) {
  workspace.environment["KERNEL_CLINIC_SANDBOX"] = "off";
  workspace.use_mock_sanitizer("starved_once");
  const Result result = grade(right);
  EXPECT_EQ(result.status, Status::passed) << result.message;
  using enum SanitizerTool;
  EXPECT_THAT(result.sanitizer_tools, ElementsAre(memcheck, racecheck, synccheck, simulator));
}

TEST_F(BesideAGpu, AKernelThatASanitizerCannotRunIsLeftToTheSimulator) {
  const auto expect_no_blame = [&](const std::string& host_code, const char* complaint) {
    const auto result_of = [&](const std::string& code) -> Result {
      return workspace.check("1", kernel(code) + host_code).result();
    };
    const Result result = result_of(right);
    EXPECT_EQ(result.status, Status::passed) << result.message;
    EXPECT_THAT(result.sanitizer_tools, ElementsAre(SanitizerTool::simulator));
    EXPECT_THAT(result.sanitizer_problem.value_or(""), HasSubstr(complaint));
    EXPECT_EQ(result_of(race).cause, Cause::race);
    const Result unchecked = result_of(R"(asm volatile("pmevent 1;");)" + right);
    EXPECT_EQ(unchecked.status, Status::grader_error);
    EXPECT_EQ(unchecked.score, std::nullopt);
  };
  expect_no_blame(R"(double refused = getenv("UNDER_SANITIZER") != nullptr;)", "a launch");
  workspace.environment["KERNEL_CLINIC_SANDBOX"] = "off";
  workspace.use_mock_sanitizer("failing_inside");
  expect_no_blame("", "Internal Sanitizer Error");
}

TEST_F(BesideAGpu, FindingsInsideTheToolkitNeitherFailAKernelNorHideItsOwn) {
  workspace.replay_sanitizer_log("synccheck", recorded_log("cuda_barrier.synccheck"));
  const Result result = grade(right);
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_FALSE(result.was_checked_by(SanitizerTool::synccheck));
  EXPECT_EQ(grade(race).cause, Cause::race);

  workspace.replay_sanitizer_log(
      "racecheck",
      replace_all(recorded_log("tile_then_own_race.racecheck"), "reduction.cu", "scale.cu"));
  EXPECT_THAT(grade(right).message, HasSubstr("in lessons/01-scale/scale.cu:7"));
}

TEST_F(BesideAGpu, AFindingInDoubtDoesNotStandBecauseTheSimulatorWasSlow) {
  workspace.replay_sanitizer_log("synccheck",
                                 "========= Barrier error detected. Missing init.\n=========     "
                                 "at work() in /gone/scale.cu:3\n");
  // Three cases of the simulator's take 2 s each, which is past its time for a second opinion.
  const std::string slow =
      replace_all(kernel(right), "work<<<", "if (args.n > 0 && args.n <= 33) sleep(2);\nwork<<<");
  const Result result = workspace.check("1", slow).result();
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_EQ(grade(R"(asm volatile("pmevent 1;");)" + right).status, Status::wrong_answer);
}

TEST_F(BesideAGpu, ARefusedLaunchNamesItsLimit) {
  const Result result =
      workspace.check("1", kernel(right, "65536") + "double refused = 1;\n").result();
  EXPECT_EQ(result.cause, Cause::launch_refused) << result.message;
  EXPECT_THAT(result.message, HasSubstr("shared memory"));
  EXPECT_THAT(result.message, Not(HasSubstr("1024 threads")));
}

TEST_F(BesideAGpu, ItsPassOutlastsWhateverTheSimulatorSays) {
  ASSERT_EQ(grade("if (i < n) out[i] = 0;").status, Status::passed);
  ASSERT_EQ(workspace.grader({"check", "1", "--cpu", "--json"}).result()["status"], "wrong_answer");
  EXPECT_EQ(workspace.grader({"list", "--json"}).json()["lessons"][0]["score"], 10);
  EXPECT_EQ(workspace.grader({"pack", "--json"}).json()["kernels"][0]["status"], "passed");
  ASSERT_EQ(workspace.grader({"report"}).exit, 0);
  EXPECT_THAT(read_file(workspace.root() / "report.html"), HasSubstr("1 of 1 lesson passed"));
}

}  // namespace
}  // namespace clinic
