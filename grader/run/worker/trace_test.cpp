#include "worker/trace.h"

#include <gtest/gtest.h>

namespace clinic {
namespace {

Operation between(std::uint64_t start, std::uint64_t end) { return {start, end, 0, 0, Launch{}}; }

TEST(Trace, ChargesOverlapOnceAndGapsNever) {
  const Work work = summarise(
      {between(5000, 6000), between(1000, 3000), between(1500, 2000), between(2500, 4000)});
  EXPECT_DOUBLE_EQ(work.gpu_seconds, 4e-6);
  EXPECT_EQ(work.launch_count, 4);
}

TEST(Trace, CountsEveryLaunchAndCopyButKeepsFewLaunches) {
  std::vector<Operation> operations(1000, between(1, 2));
  operations.push_back({2, 3, 0, 64, std::nullopt});
  const Work work = summarise(operations);
  EXPECT_EQ(work.launch_count, 1000);
  EXPECT_EQ(work.launches.size(), 16);
  EXPECT_EQ(work.bytes_to_host, 64);
  EXPECT_DOUBLE_EQ(work.gpu_seconds, 2e-9);
  EXPECT_DOUBLE_EQ(work.kernel_seconds, 1e-9);
}

TEST(Trace, KeepsAKernelThatComesAfterManyLaunches) {
  std::vector<Operation> operations(1000, between(1, 2));
  operations.push_back({2, 3, 0, 0, Launch{.kernel = "late"}});
  EXPECT_EQ(summarise(operations).launches.back().kernel, "late");
}

}  // namespace
}  // namespace clinic
