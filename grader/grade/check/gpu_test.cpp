// What only a real GPU can show. Without one, each of these is skipped.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "check/card_memory.h"
#include "result/result_json.h"
#include "schedule/expected_verdict.h"
#include "support/text.h"
#include "testing/gpu_load.h"
#include "testing/marked_kernels.h"
#include "testing/memory_holder.h"
#include "testing/workspace.h"

namespace clinic {
namespace {

using testing::HasSubstr;

class OnGpu : public testing::Test {
 protected:
  static const GradingHost& host() {
    static const GradingHost inspected =
        GradingHost::inspect(Installation::of_this_program(), fs::current_path());
    return inspected;
  }

  void SetUp() override {
    if (!host().card) GTEST_SKIP() << host().why_no_card;
  }

  static std::string plain_cure() {
    return read_file("solutions/01-fill-the-gpu/variants/plain.cu");
  }
  [[nodiscard]] Result grade(const std::string& text) const {
    return workspace.check("1", text).result();
  }

  Workspace workspace = Workspace::real();
};

TEST_F(OnGpu, AResetOfTheDeviceIsNamed) {
  const Result result = grade(
      "#include \"lesson.h\"\nvoid solve(const Args&, cudaStream_t) { cudaDeviceReset(); }\n");
  EXPECT_EQ(result.status, Status::runtime_error);
  EXPECT_THAT(result.message, HasSubstr("solve() called cudaDeviceReset"));
}

class MarkedKernel : public OnGpu, public testing::WithParamInterface<fs::path> {};

TEST_P(MarkedKernel, GetsItsVerdict) {
  const fs::path& file = GetParam();
  const Result result = workspace.check(file.parent_path().filename(), read_file(file)).result();
  std::cout << name_of(result.status) << ": " << printable(result.message) << '\n';

  EXPECT_THAT(expected_statuses(Submission::from_file(file)), testing::Contains(result.status));
  EXPECT_EQ(result.score, result.status == Status::passed ? result.points : 0);
  if (result.status != Status::passed) return;
  // Whatever the style, all of the work was timed.
  EXPECT_GT(result.timing.value().learner.seconds,
            0.9 * result.timing.value().peers.at(Timing::kReference).seconds);
}

INSTANTIATE_TEST_SUITE_P(Pitfalls, MarkedKernel, testing::ValuesIn(marked_kernels(false)),
                         [](const auto& kernel) { return test_name_of(kernel.param); });

std::set<std::string> lessons_with_simulated_kernels() {
  std::set<std::string> lessons;
  for (const fs::path& kernel : marked_kernels(true)) lessons.insert(lesson_of_kernel(kernel));
  return lessons;
}

/// The kernels that the simulator is tested on, in one batch for each lesson.
class KernelsOfALesson : public OnGpu, public testing::WithParamInterface<std::string> {};

TEST_P(KernelsOfALesson, GetTheirVerdicts) {
  std::vector<std::string> files;
  for (const fs::path& kernel : marked_kernels(true)) {
    const int oldest = std::stoi(mark_of(kernel, "needs").value_or("sm_0").substr(3));
    if (lesson_of_kernel(kernel) == GetParam() && oldest <= host().card->architecture)
      files.push_back(fs::absolute(kernel));
  }
  std::vector<std::string> command{"compare", "--json", GetParam()};
  command.insert(command.end(), files.begin(), files.end());
  const std::vector<Result> results = workspace.grader(command).json().at("results");
  ASSERT_EQ(results.size(), files.size());

  for (std::size_t i = 0; i < files.size(); ++i) {
    const Result& result = results[i];
    SCOPED_TRACE(files[i]);
    std::cout << test_name_of(files[i]) << ": " << name_of(result.status) << ", "
              << Json(result.sanitizer_tools) << ": " << printable(result.message) << '\n';
    EXPECT_THAT(expected_statuses(Submission::from_file(files[i])),
                testing::Contains(result.status));
    EXPECT_THAT(result.message, HasSubstr(mark_of(files[i], "says").value_or("")));
    if (mark_of(files[i], "simulator") != "right") continue;
    EXPECT_EQ(result.sanitizers, SanitizerState::clean);
    EXPECT_TRUE(result.was_checked_by(SanitizerTool::simulator));
  }
}

INSTANTIATE_TEST_SUITE_P(Batches, KernelsOfALesson,
                         testing::ValuesIn(lessons_with_simulated_kernels()),
                         [](const auto& lesson) { return lesson.param.substr(0, 2); });

TEST_F(OnGpu, ShowsWhatHostAndDevicePrint) {
  const Result result = grade(read_file("grader/testing/kernels/01-fill-the-gpu/prints.cu"));
  EXPECT_THAT(result.output, HasSubstr("from the device, n = 0"));
  EXPECT_THAT(result.output, HasSubstr("from the host"));
  EXPECT_LT(result.output.size(), 16'000);
}

TEST_F(OnGpu, PointsAtTheLineOfABadAccess) {
  const Result result = grade(read_file("grader/testing/kernels/01-fill-the-gpu/wild_write.cu"));
  if (!host().toolkit.sanitizer) GTEST_SKIP() << "compute-sanitizer is not installed";
  EXPECT_THAT(result.message, HasSubstr("lessons/01-fill-the-gpu/fill_the_gpu.cu:8"));
}

TEST_F(OnGpu, ByteOrderMarkAndCrlfChangeNothing) {
  EXPECT_EQ(grade("\xef\xbb\xbf" + replace_all(plain_cure(), "\n", "\r\n")).status, Status::passed);
}

TEST_F(OnGpu, IncludingTheReferenceEarnsNothing) {
  const fs::path reference = workspace.root() / "solutions/01-fill-the-gpu/fill_the_gpu.cu";
  for (const char* sandbox : {"on", "off"}) {
    workspace.environment["KERNEL_CLINIC_SANDBOX"] = sandbox;
    EXPECT_EQ(grade("#include \"" + reference.string() + "\"\n").status, Status::compile_error);
  }
}

TEST_F(OnGpu, TheTargetFollowsTheCardWhereTheThresholdIsOutOfReach) {
  write_file(workspace.root() / "lessons/01-fill-the-gpu/lesson.yaml",
             "title: Out of reach\npoints: 10\nthreshold: 100000\n");
  EXPECT_EQ(grade(plain_cure()).status, Status::passed);
}

TEST_F(OnGpu, APartitionWaitsForTheWholeOfAGraph) {
  if (host().card->architecture != 90) GTEST_SKIP() << "This card may have no such partition.";
  workspace.environment["KERNEL_CLINIC_MULTIPROCESSORS"] = "24";
  const Result result =
      workspace.check("33", read_file("solutions/33-launch-overhead/variants/plain.cu")).result();
  EXPECT_TRUE(result.is_right()) << result.message;
}

// These disturb the whole card, so nothing else may run beside them.
using AloneOnGpu = OnGpu;

TEST_F(AloneOnGpu, SizesFollowTheFreeMemory) {
  MemoryHolder holder(host());
  holder.leave_free(std::size_t{3500} << 20);
  const Result result = grade(plain_cure());
  EXPECT_EQ(result.status, Status::passed) << result.message;
}

TEST_F(AloneOnGpu, ALackOfMemoryNeverFailsARightKernel) {
  const fs::path variants = "solutions/10-device-malloc/variants";
  const Submission with_heap = Submission::from_file(variants / "malloc_per_block.cu");
  const Submission with_large_stacks{
      "large_stacks.cu", KernelFiles{replace_all(read_file(variants / "plain.cu"), "[kMaxLayers]",
                                                 "[32 * kMaxLayers]")}};
  const Course course(workspace.root());
  const Lesson& lesson = course.find("10");
  const std::size_t worker_bytes = context_bytes(host().card.value()) + lesson.heap_bytes;
  MemoryHolder holder(host());
  int right = 0;
  // From room for seven workers to room for fewer than the five that a check can start.
  for (std::size_t quarters = 28; quarters >= 18; --quarters) {
    const std::size_t left = quarters * worker_bytes / 4;
    holder.leave_free(left);
    for (const Submission& kernel : {with_heap, with_large_stacks}) {
      const Result result = check(host(), lesson, kernel, {.timed = false});
      std::cout << (left >> 20) << " MiB, " << kernel.shown_path << ": " << result.message << ' '
                << result.sanitizer_problem.value_or("") << '\n';
      EXPECT_FALSE(is_graded(result.status));
      right += result.status == Status::not_timed ? 1 : 0;
    }
  }
  EXPECT_GT(right, 0);
}

TEST_F(AloneOnGpu, AnotherProcessFlipsNoVerdict) {
  // A load as light as a display's must leave the verdicts, or a grader that always gave up would
  // pass. A heavier one may take them away, and must not change them.
  constexpr double kLightDuty = 0.02;
  for (const double duty : {kLightDuty, 0.3, 1.0}) {
    const GpuLoad load(host(), duty);
    for (const auto& [text, status] :
         {std::pair{plain_cure(), Status::passed},
          std::pair{read_file("lessons/01-fill-the-gpu/baseline.cu"), Status::too_slow}}) {
      const Result result = grade(text);
      std::cout << "load " << duty << ": " << result.message << '\n';
      if (duty > kLightDuty && result.status == Status::inconclusive) {
        EXPECT_EQ(result.score, std::nullopt);
        continue;
      }
      EXPECT_EQ(result.status, status);
      EXPECT_EQ(result.score, status == Status::passed ? result.points : 0);
    }
  }
}

}  // namespace
}  // namespace clinic
