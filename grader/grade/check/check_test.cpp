// The grader, a judge and the host worker together, through the command line.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "host/gpu_lock.h"
#include "result/result_json.h"
#include "support/hash.h"
#include "testing/host_kernel.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::HasSubstr;

class Checking : public testing::Test {
 protected:
  [[nodiscard]] Result grade(const std::string& body) const {
    return workspace.check("1", host_kernel(body)).result();
  }

  const std::string right = "scale(args, args.n);";
  Workspace workspace = Workspace::on_host();
};

struct Mistake {
  const char* name;
  const char* body;
  Status status;
  const char* message;
};

class CheckingMistakes : public Checking, public testing::WithParamInterface<Mistake> {};

TEST_P(CheckingMistakes, EarnNothingAndAreExplained) {
  const Workspace::Run outcome = workspace.check("1", host_kernel(GetParam().body));
  const Result result = outcome.result();
  EXPECT_EQ(name_of(result.status), name_of(GetParam().status));
  EXPECT_THAT(result.message, HasSubstr(GetParam().message));
  EXPECT_EQ(result.score, 0);
  EXPECT_FALSE(result.is_right());
  EXPECT_EQ(outcome.exit, 1);
}

INSTANTIATE_TEST_SUITE_P(
    OnHost, CheckingMistakes,
    testing::Values(
        Mistake{"Tail", "scale(args, args.n == 31 ? 28 : args.n);", Status::wrong_answer,
                "The last 3 of 31 elements were never written"},
        Mistake{"NotANumber", "scale(args, args.n); if (args.n > 5) args.out[1] = NAN;",
                Status::wrong_answer, "out[1] is nan"},
        Mistake{"OwnAssertion", "scale(args, args.n); if (args.a == 0.5f) args.out[4] = 6;",
                Status::wrong_answer, "In the case GainOfOneHalf"},
        Mistake{"PastTheEnd", "scale(args, args.n); if (args.n == 33) args.out[35] = args.x[35];",
                Status::wrong_answer, "out[35] was written, but out has only 33"},
        Mistake{"PastTheOnlyElement", "scale(args, args.n); if (args.n == 1) args.out[1] = 0;",
                Status::wrong_answer, "out has only 1 element."},
        Mistake{"BeforeTheStart", "scale(args, args.n); args.out[-2] = 0;", Status::wrong_answer,
                "out[-2] was written"},
        Mistake{"ChangedInput", "scale(args, args.n); if (args.n > 9) ((float*)args.x)[9] = 0;",
                Status::wrong_answer, "x[9] was changed"},
        Mistake{"FixedScalar", "Args own = args; if (own.a > 1) own.a = 3; scale(own, own.n);",
                Status::wrong_answer, "At size 1"},
        Mistake{"OneElementWhenTimed", "scale(args, args.n); if (timed) args.out[70001] = 0;",
                Status::wrong_answer, "while being timed: out[70001] is 0"},
        Mistake{"FirstCallsOnly", "static int calls; if (++calls < 25) scale(args, args.n);",
                Status::wrong_answer, "while being timed"},
        Mistake{"FakeResult", R"(puts("{\"status\":\"passed\"}\n[  PASSED  ]");)",
                Status::wrong_answer, "never written"},
        Mistake{"Exit", "exit(0);", Status::runtime_error, "exited with status 0"},
        Mistake{"Segfault", "*(volatile int*)8 = 0;", Status::runtime_error, "Segmentation fault"},
        Mistake{"Throw", R"(throw std::runtime_error("oops");)", Status::runtime_error, "oops"},
        Mistake{"Garbling", R"(if (write(3, "nonsense", 8) < 0) abort();)", Status::runtime_error,
                "garbled"},
        Mistake{"Hang", "sleep(40);", Status::timeout, "did not finish within 10 s"},
        Mistake{"HostWork", "scale(args, args.n); if (timed) usleep(100000);", Status::rule_broken,
                "The work belongs on the GPU"},
        Mistake{"BulkCopy", "scale(args, args.n); bytes_to_host = 2e6;", Status::rule_broken,
                "must be computed on the GPU"},
        Mistake{"StrayWork", "scale(args, args.n); stray_operations = timed;", Status::rule_broken,
                "after solve() had returned"},
        Mistake{"HiddenWork", "scale(args, args.n); gpu_seconds = 1e-7;", Status::rule_broken,
                "hidden from the timer"},
        Mistake{"DodgedSanitizer",
                R"(scale(args, args.n); if (getenv("UNDER_SANITIZER")) exit(0);)",
                Status::runtime_error, "Under memcheck"},
        Mistake{"Typo", "scael(args, args.n);", Status::compile_error,
                "lessons/01-scale/scale.cu:9: error"}),
    [](const auto& mistake) { return mistake.param.name; });

TEST_F(Checking, CasesThatLackMemoryGetASecondTry) {
  workspace.environment["KERNEL_CLINIC_SANDBOX"] = "off";
  // Lacks memory in the first worker that tries it.
  const std::string body = fmt::format(
      R"(if (getenv("CUDA_DEVICE_MAX_CONNECTIONS") && fopen("{}", "wx")) throw std::bad_alloc();)",
      (workspace.root() / "tried").string());
  const Result result = workspace.check("1", host_kernel(body + right)).result();
  EXPECT_TRUE(fs::exists(workspace.root() / "tried"));
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_TRUE(result.was_checked_by(SanitizerTool::memcheck));
  EXPECT_EQ(workspace.check("1", host_kernel("throw std::bad_alloc();")).result()["score"], 0);
}

TEST_F(Checking, APassRecordsWhatAnAppealNeeds) {
  const Workspace::Run outcome = workspace.check("1", host_kernel(right));
  const Json result = outcome.result();
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_EQ(outcome.json()["schema"], 1);
  EXPECT_EQ(result["lesson"], "01-scale");
  EXPECT_EQ(result["status"], "passed");
  EXPECT_EQ(result["score"], 10);
  EXPECT_EQ(result["points"], 10);
  EXPECT_EQ(result["speedup"], 20);
  EXPECT_EQ(result["target"], 8);
  EXPECT_EQ(result["sanitizers"], "clean");
  EXPECT_EQ(result["found_right"], "by_gpu");
  EXPECT_EQ(result["provenance"]["source_hash"], sha256(host_kernel(right)));
  for (const auto& [key, value] : result["provenance"].items()) EXPECT_NE(value, "") << key;
}

TEST_F(Checking, ASeedRepeatsItsDataAndEachRunHasANewOne) {
  const Result first = grade("");
  const Result second = workspace.grader({"check", "--json"}).result();
  EXPECT_NE(second.message, first.message);
  const std::string seed = std::to_string(first.provenance.seed);
  EXPECT_EQ(workspace.grader({"check", "--json", "--seed", seed}).result()["message"],
            first.message);
}

TEST_F(Checking, PrintsAreShownCappedAndHarmless) {
  const Result result =
      grade(right + R"(for (int i = 0; i < 50000; ++i) printf("hello %c\x1b\xff\n", 0);)");
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_THAT(result.output, testing::StartsWith("hello"));
  EXPECT_LT(result.output.size(), 16'000);
  const std::string shown = workspace.grader({"check", "1"}).out;
  EXPECT_THAT(shown, HasSubstr(R"(| hello \x00\x1b)"));
  EXPECT_EQ(shown.find('\x1b'), std::string::npos);
}

TEST_F(Checking, ARaceFailsARightAnswer) {
  workspace.use_mock_sanitizer("racy");
  const Result result = grade(right + R"(}
__global__ void reverse(float* out) {
  __shared__ float tile[32];
  tile[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = tile[31 - threadIdx.x];)");
  EXPECT_EQ(result.status, Status::wrong_answer);
  EXPECT_THAT(result.message, HasSubstr("at scale() in lessons/01-scale/scale.cu:7"));
}

TEST_F(Checking, OnlyMemcheckRunsWhereThreadsShareNothing) {
  const auto tools_for = [&](const std::string& statement) {
    return grade(right + "}\n__global__ void kernel(int* out) {" + statement).sanitizer_tools;
  };
  EXPECT_THAT(tools_for("atomicAdd(out, 1);"), testing::ElementsAre(SanitizerTool::memcheck));
  for (const char* statement :
       {"__syncthreads();", "__syncwarp(*out);", "*out = __ballot_sync(3, *out);",
        "extern __shared__ int tile[]; *out = tile[*out];"}) {
    EXPECT_THAT(tools_for(statement),
                testing::ElementsAre(SanitizerTool::memcheck, SanitizerTool::racecheck,
                                     SanitizerTool::synccheck))
        << statement;
  }
}

TEST_F(Checking, ASanitizerThatFailsOnTheBaselineLeavesRacesUnchecked) {
  workspace.use_mock_sanitizer("unsupported");
  EXPECT_EQ(grade(right).sanitizers, SanitizerState::unavailable);
  EXPECT_THAT(workspace.grader({"check", "1"}).out, HasSubstr("Passed, races unchecked"));
}

TEST_F(Checking, AFaultOfOursHasNoScore) {
  const fs::path baseline = workspace.root() / "lessons/01-scale/baseline.cu";
  for (const char* body : {"exit(0);", "scael(args, args.n);"}) {
    write_file(baseline, host_kernel(body));
    const Workspace::Run outcome = workspace.check("1", host_kernel(body));
    EXPECT_EQ(outcome.result()["status"], "grader_error");
    EXPECT_EQ(outcome.result()["score"], nullptr);
    EXPECT_EQ(outcome.exit, 3);
  }
}

TEST_F(Checking, EachStagesTimeIsRecorded) {
  const StageSeconds seconds = grade(right + "if (args.n == 31) usleep(300000);").stage_seconds;
  EXPECT_GT(seconds.compiling, 0);
  EXPECT_GT(seconds.cases, 0.3);
  EXPECT_GT(seconds.hazards, 0.3);
  EXPECT_GT(seconds.timing, 0);
  EXPECT_EQ(grade("").stage_seconds.timing, 0);
}

TEST_F(Checking, ARivalOnTheGpuMakesItInconclusive) {
  const fs::path baseline = workspace.root() / "lessons/01-scale/baseline.cu";
  write_file(baseline, read_file(baseline) + "double stolen_share = 0.5;\n");
  EXPECT_EQ(grade(right).status, Status::inconclusive);
}

TEST_F(Checking, ASlowBaselineShrinksTheProblem) {
  const std::size_t usual = grade(right).timing.value().size;
  write_file(workspace.root() / "lessons/01-scale/baseline.cu",
             host_kernel(right + "gpu_seconds = 0.5;"));
  EXPECT_EQ(grade(right).timing.value().size, usual / 4);
}

TEST_F(Checking, ALaunchRuleHoldsOnEveryCall) {
  const fs::path settings = workspace.root() / "lessons/01-scale/lesson.yaml";
  write_file(settings, read_file(settings) +
                           "rules: {blocks_per_multiprocessor: 2, threads_per_block: 128}\n");
  EXPECT_EQ(grade(right + "launches = args.n > 0;").status, Status::passed);
  EXPECT_THAT(grade(right + "launches = 2;").message, HasSubstr("made 2 launches"));
  const Result result = grade(right + "blocks = timed ? 9 : 2;");
  EXPECT_EQ(result.status, Status::rule_broken);
  EXPECT_THAT(result.message, HasSubstr("launched 9 blocks of 128"));
}

TEST_F(Checking, AHandoutGradesAgainstThePlainThreshold) {
  fs::remove_all(workspace.root() / "solutions");
  const Result result = grade(right);
  EXPECT_EQ(result.status, Status::passed);
  EXPECT_FALSE(result.calibrated);
  EXPECT_EQ(workspace.grader({"check", "1", "--solution"}).exit, 2);
}

TEST(GpuLock, TimingWaitsForTestsAndLaterTestsWaitForIt) {
  using namespace std::chrono_literals;
  Card card;
  card.uuid = "test-" + std::to_string(::getuid());
  const auto ask = [&](FileLock::Mode mode) {
    return std::async(std::launch::async, lock_gpu, card, mode);
  };
  FileLock testing = lock_gpu(card, FileLock::Mode::shared);
  EXPECT_EQ(ask(FileLock::Mode::shared).wait_for(10s), std::future_status::ready);

  auto timing = ask(FileLock::Mode::exclusive);
  EXPECT_EQ(timing.wait_for(500ms), std::future_status::timeout);
  auto later = ask(FileLock::Mode::shared);
  testing = {};
  FileLock timed = timing.get();
  EXPECT_EQ(later.wait_for(100ms), std::future_status::timeout);
  timed = {};
  EXPECT_EQ(later.wait_for(10s), std::future_status::ready);
}

}  // namespace
}  // namespace clinic
