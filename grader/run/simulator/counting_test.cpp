#include "simulator/counting.h"

#include <gtest/gtest.h>

#include "check/compiled_lesson.h"
#include "check/simulation.h"
#include "profile/simulated.h"
#include "testing/fixtures.h"

namespace clinic::simulator {
namespace {

Lanes strided(std::uint64_t start, std::uint64_t stride) {
  Lanes addresses;
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = start + (lane * stride);
  return addresses;
}

std::pair<unsigned, unsigned> as_pair(Cost cost) { return {cost.actual, cost.ideal}; }

TEST(Sectors, AreThoseThatAnyLaneTouches) {
  EXPECT_EQ(as_pair(sectors_of(strided(0, 4), kAllLanes, 4)), std::pair(4U, 4U));
  EXPECT_EQ(as_pair(sectors_of(strided(4, 4), kAllLanes, 4)), std::pair(5U, 4U));
  EXPECT_EQ(as_pair(sectors_of(strided(0, 128), 0xff, 4)), std::pair(8U, 1U));
  EXPECT_EQ(as_pair(sectors_of(strided(64, 0), kAllLanes, 16)), std::pair(1U, 1U));
}

TEST(Wavefronts, FollowTheStridesCommonFactorWithTheBanks) {
  for (unsigned words = 1; words <= 70; ++words)
    EXPECT_EQ(as_pair(wavefronts_of(strided(0, 4ULL * words), kAllLanes, 4)),
              std::pair(std::gcd(words, kLanes), 1U));
  EXPECT_EQ(as_pair(wavefronts_of(strided(0, 0), kAllLanes, 4)), std::pair(1U, 1U));
  EXPECT_EQ(as_pair(wavefronts_of(strided(0, 1), kAllLanes, 1)), std::pair(1U, 1U));
  EXPECT_EQ(as_pair(wavefronts_of(strided(0, 16), kAllLanes, 16)), std::pair(4U, 4U));
  EXPECT_EQ(as_pair(wavefronts_of(strided(0, 32), kAllLanes, 16)), std::pair(8U, 4U));
}

class RecordedOnAGpu : public testing::TestWithParam<std::tuple<const char*, const char*>> {};

// The recordings are of a larger problem, so each count is taken over the bytes that were stored.
// This problem is large enough for 04's edge tiles to be a small part of it.
TEST_P(RecordedOnAGpu, SectorsAndPassesAreWithinFivePerCent) {
  const auto [name, kernel] = GetParam();
  const Course course(".");
  const Lesson& lesson = course.find(name);
  GradingHost host = GradingHost::inspect(Installation::of_this_program(), course.root());
  host.cache = host.installation.prefix / "test-cache/kernel-clinic";
  const fs::path file =
      std::string_view(kernel) == "starter" ? lesson.baseline() : lesson.reference();
  const Code simulated =
      simulated_profile(
          Simulation(host, lesson, {tests_module(host, lesson), trusted_module(host, lesson, file)},
                     1)
              .count({.multiprocessors = 4, .bytes = 32 << 20})
              .counts.at(0),
          true, 90)
          .code;
  const Code measured = parse_profile(recorded_pages(lesson.id, kernel)).code;

  for (double Instruction::* count : {&Instruction::sectors, &Instruction::ideal_sectors,
                                      &Instruction::wavefronts, &Instruction::ideal_wavefronts}) {
    const auto rate = [&](const Code& code) {
      return code.sum(count) / code.of({"STG"}).sum([](const Instruction& each) {
        return each.lanes * each.bits / 8;
      });
    };
    EXPECT_NEAR(rate(simulated), rate(measured), 0.05 * rate(measured));
  }
}

INSTANTIATE_TEST_SUITE_P(H100, RecordedOnAGpu,
                         testing::Combine(testing::Values("02", "03", "04", "05"),
                                          testing::Values("starter", "reference")),
                         [](const auto& test) {
                           return std::string(std::get<0>(test.param)) + "_" +
                                  std::get<1>(test.param);
                         });

}  // namespace
}  // namespace clinic::simulator
