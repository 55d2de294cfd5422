#include "simulator/call_counter.h"

#include <gtest/gtest.h>

#include "simulator/counting.h"

namespace clinic::simulator {
namespace {

/// Launches a long kernel three times and a short one once, and says how many of those ran.
int count_call(CallCounter& counter) {
  int runs = 0;
  const auto launch = [&](const std::string& kernel, double executed) {
    counter.add(kernel, 1024, [&] {
      ++runs;
      return Counts{kernel, 4, {{.line = 1, .opcode = "add", .executed = executed}}};
    });
  };
  constexpr auto kLong = static_cast<double>(2 * kOperationsWorthCounting);
  launch("first", kLong / 2);
  for (int i = 0; i < 3; ++i) launch("second", kLong);
  return runs;
}

TEST(CallCounter, GivesEachKernelItsShareWhetherOrNotRepeatsAreRun) {
  for (const bool skips_repeats : {true, false}) {
    CallCounter counter(skips_repeats);
    EXPECT_EQ(count_call(counter), skips_repeats ? 2 : 4);
    const CallCounts counts = counter.counts();
    ASSERT_EQ(counts.size(), 2);
    EXPECT_EQ(counts[0].kernel, "second");
    EXPECT_DOUBLE_EQ(counts[0].share, 6.0 / 7);
    EXPECT_DOUBLE_EQ(counts[1].share, 1.0 / 7);
  }
}

}  // namespace
}  // namespace clinic::simulator
