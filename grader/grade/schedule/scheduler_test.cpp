#include "schedule/scheduler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "result/result_json.h"
#include "schedule/ready_queue.h"
#include "support/text.h"
#include "testing/host_kernel.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

TEST(Neighbours, AreSuspectedOnlyOfWhatTheyCanCause) {
  const auto is_doubted = [](Status status, Cause cause, bool allocates = false) {
    Result result;
    result.fail({status, "out of memory, Killed", cause});
    return neighbours_could_cause(result, allocates);
  };
  for (const auto ending : {Outcome::Ending::timed_out, Outcome::Ending::out_of_memory,
                            Outcome::Ending::too_many_tasks, Outcome::Ending::out_of_disk}) {
    EXPECT_TRUE((Outcome{ending, 0, {}}.hit_a_limit()));
  }
  EXPECT_TRUE((Outcome{Outcome::Ending::signalled, SIGKILL, {}}.hit_a_limit()));
  EXPECT_FALSE((Outcome{Outcome::Ending::signalled, SIGSEGV, {}}.hit_a_limit()));

  EXPECT_TRUE(is_doubted(Status::compile_error, Cause::out_of_resources));
  EXPECT_TRUE(is_doubted(Status::runtime_error, Cause::out_of_resources));
  EXPECT_TRUE(is_doubted(Status::runtime_error, Cause::launch_refused));
  EXPECT_TRUE(is_doubted(Status::wrong_answer, Cause::unknown, true));
  EXPECT_FALSE(is_doubted(Status::wrong_answer, Cause::unknown)) << "Words decide nothing.";
}

TEST(ReadyQueue, CompilingWaitsForRoomAndForATimingToEnd) {
  using namespace std::chrono_literals;
  std::vector<GradingJob> jobs(3);
  ReadyQueue queue(addresses_of(jobs), {.waiting = 2, .cores = 3});
  EXPECT_EQ(queue.begin_compiling(), jobs.data());
  EXPECT_EQ(queue.begin_compiling(), &jobs[1]);
  auto third = std::async(std::launch::async, [&] { return queue.begin_compiling(); });
  auto timing = std::async(std::launch::async, [&] { queue.reserve(2); });
  EXPECT_EQ(timing.wait_for(300ms), std::future_status::timeout);
  EXPECT_EQ(third.wait_for(0s), std::future_status::timeout);
  queue.end_compiling({});
  timing.get();
  EXPECT_EQ(third.wait_for(100ms), std::future_status::timeout);
  queue.release(2);
  EXPECT_EQ(third.get(), &jobs[2]);
  EXPECT_EQ(queue.begin_compiling(), nullptr);
}

class Scheduling : public testing::Test {
 protected:
  /// By `compare`, with no sandbox, so that the kernels can leave a log.
  std::vector<Result> grade(const std::vector<std::string>& bodies) {
    workspace.environment["KERNEL_CLINIC_SANDBOX"] = "off";
    std::vector<std::string> command{"compare", "--json", "1"};
    for (const std::string& body : bodies) {
      command.push_back(fmt::format("{}.cu", command.size()));
      write_file(workspace.root() / command.back(), host_kernel("scale(args, args.n);" + body));
    }
    return workspace.grader(command).json().at("results");
  }

  /// Code that adds a letter to the log.
  [[nodiscard]] std::string note(const std::string& letter) const {
    return fmt::format(R"(FILE* file = fopen("{}", "a"); fputc({}, file); fclose(file);)",
                       log.string(), letter);
  }

  Workspace workspace = Workspace::on_host();
  fs::path log = workspace.root() / "log";
};

/// The parameter names the card. A small one has room for one worker at a time.
class SchedulingOnCard : public Scheduling, public testing::WithParamInterface<const char*> {
 protected:
  SchedulingOnCard() { workspace.environment["CUDA_VISIBLE_DEVICES"] = GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(Sizes, SchedulingOnCard, testing::Values("small", "large"),
                         [](const auto& test) { return test.param; });

TEST_P(SchedulingOnCard, TimesEachKernelInAWorkerThatHasItsStacks) {
  const std::vector<Result> results = grade({"", "gpu_seconds = 2e-4;"});
  EXPECT_NEAR(results.at(0).speedup.value_or(0), 20, 0.01);
  EXPECT_NEAR(results.at(1).speedup.value_or(0), 10, 0.01);
}

TEST_P(SchedulingOnCard, GivesEachKernelItsOwnVerdict) {
  std::vector<Status> statuses;
  for (const Result& result : grade({"", "if (args.n == 31) args.out[0] = 7e9;", "abort();",
                                     "if (timed) args.out[args.n - 1] = 7e9;", "gpu_seconds = 1;"}))
    statuses.push_back(result.status);
  EXPECT_THAT(statuses,
              testing::ElementsAre(Status::passed, Status::wrong_answer, Status::runtime_error,
                                   Status::wrong_answer, Status::too_slow));
}

TEST_P(SchedulingOnCard, NothingRunsOnTheCardWhileAKernelIsTimed) {
  const auto noting = [&](char name) { return note(fmt::format("timed ? '{}' : '.'", name)); };
  for (const Result& result : grade({noting('a'), noting('b'), noting('c')}))
    EXPECT_EQ(result.status, Status::passed) << result.message;
  std::string runs = read_file(log);
  runs.erase(std::ranges::unique(runs).begin(), runs.end());
  std::erase(runs, '.');
  EXPECT_THAT(runs, testing::UnorderedElementsAre('a', 'b', 'c'));
}

TEST_F(Scheduling, WorkersThatDoNotFitTogetherAreNeverOnTheCardTogether) {
  // A worker holds this lock from its first call until it ends.
  const std::string body =
      fmt::format(
          R"(static const int busy = lockf(fileno(fopen("{}.lock", "a")), F_TLOCK, 0); usleep(timed ? 0 : 5000);)",
          log.string()) +
      note("busy ? 'x' : '.'");
  for (const Result& result : grade({body, body + ";", body + ";;"}))
    EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_THAT(read_file(log), testing::MatchesRegex("\\.+"));
}

TEST_F(Scheduling, ASanitizerThatLackedMemoryIsRunAgainAndCostsNothing) {
  workspace.use_mock_sanitizer("starved_once");
  const Result result = grade({""}).at(0);
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_EQ(result.sanitizer_problem, std::nullopt);
}

TEST_F(Scheduling, AKernelThatAllocatesIsTriedAgainAloneWhateverItsTextSays) {
  // No drawn size is 1, so each grading has just one such case.
  const std::string wrong = "if (args.n == 1) { args.out[0] = 7e9; ";
  grade({wrong + note("'p'") + "} // cudaMalloc",
         wrong + note("'a'") +
             "}\n#define JOIN(a, b) a##b\nvoid* p; if (args.n == 1 << 30) JOIN(cudaMal, loc)(&p, "
             "1);"});
  const std::string runs = read_file(log);
  EXPECT_EQ(std::ranges::count(runs, 'p'), 1);
  EXPECT_EQ(std::ranges::count(runs, 'a'), 2);
}

}  // namespace
}  // namespace clinic
