#include <gtest/gtest.h>

#include "course/costs_file.h"
#include "course/course.h"
#include "result/cards.h"
#include "result/score.h"

namespace clinic {
namespace {

constexpr CardFigures kSmallCard{"Small", 10, 1e9, 1e11, 4'000'000, 75, 256, 1e10};

TEST(ProjectedSpeedup, IsHeldToTheSlowerOfTheSmsAndDram) {
  Costs costs{"Large", 100, 128, 1e9, false, true, {4e8, 1e9, 100}, {5e7, 1e9, 100}};
  EXPECT_NEAR(costs.speedup_on(kSmallCard), 4, 1e-3);
  costs.plain.cycles = 2e8;
  EXPECT_NEAR(costs.speedup_on(kSmallCard), 2, 1e-3);
  costs.starter.multiprocessors = 1;
  EXPECT_NEAR(costs.speedup_on(kSmallCard), 20, 1e-2);
}

TEST(ProjectedSpeedup, InCacheFollowsTheCardsL2AndCountsTheLaunch) {
  const Costs costs{"Large", 100, 128, 2e7, true, true, {4.5e5, 0, 100}, {1.5e5, 0, 100}};
  EXPECT_NEAR(costs.speedup_on(kSmallCard), (1.5 + 4.5) / (1.5 + 1.5), 1e-9);
}

TEST(ProjectedSpeedup, IsHeldToTheCardsTensorCores) {
  Costs costs{"Large", 100, 1024, 1e6, false, true, {1e9, 0, 100}, {1e7, 0, 100}};
  costs.tensor_instructions = 256 * 1e8;
  EXPECT_NEAR(costs.speedup_on(kSmallCard), 10, 1e-2);
}

TEST(ProjectedSpeedup, FollowsTheCardsOwnLink) {
  // The starter copies for 1 ms each way, and the cure hides that. Here each copy takes 5 ms.
  Costs costs{"Large", 100, 128, 1e8, false, false, {1e8, 0, 100, 2e-3}, {1e8, 0, 100}};
  costs.link_seconds = 1e-3;
  costs.link_bytes = 5e7;
  EXPECT_NEAR(costs.speedup_on(kSmallCard), (10 + 10) / 10.0, 1e-2);
  costs.starter.cycles = costs.plain.cycles = 1e7;
  EXPECT_NEAR(costs.speedup_on(kSmallCard), (10 + 1) / 5.0, 1e-2);
}

TEST(EstimatedSpeedup, OfAnEndToEndLessonAllowsForASlowerLink) {
  // The starter waits 9 ms for the host, and the cure 1 ms for the link.
  Costs costs{"Large", 100, 128, 1e6, false, false, {1e8, 1e6, 100, 9e-3}, {1e8, 1e6, 100, 1e-3}};
  costs.link_seconds = 1e-3;
  Timing timing;
  timing.bytes = 1e6;
  timing.baseline = {.seconds = 10e-3, .other_seconds = 9e-3};
  timing.copy_bytes_per_second = 1e12;
  timing.unit_lanes = 128;
  timing.cycles_per_second = 1e11;
  timing.link_seconds = 1e-3;
  EXPECT_NEAR(costs.speedup_beside(timing), 5, 0.01);
  timing.link_seconds = 4e-3;
  EXPECT_NEAR(costs.speedup_beside(timing), 2, 0.01);
}

TEST(EstimatedSpeedup, AllowsForAStarterThatQueuesAndForFewDoubleLanes) {
  const Costs costs{"Large", 100, 64, 1e6, false, true, {1e10, 1e6, 100}, {1.5e8, 1e6, 100}};
  Timing timing;
  timing.bytes = 1e6;
  timing.baseline.seconds = 0.1;
  timing.copy_bytes_per_second = 1e12;
  timing.unit_lanes = 64;
  timing.cycles_per_second = 1e11;
  EXPECT_NEAR(costs.speedup_beside(timing), 66.6, 0.1);
  timing.cycles_per_second = 2e10;
  EXPECT_NEAR(costs.speedup_beside(timing), 16, 0.1);
  timing.unit_lanes = 16;
  EXPECT_NEAR(costs.speedup_beside(timing), 4, 0.1);
}

TEST(EstimatedSpeedup, OfKernelsThatWaitForDramStaysWhereDramIsFaster) {
  const Costs costs{"Large", 100, 128, 2e9, false, true, {4e8, 6e9, 100}, {2e8, 3e9, 100}};
  Timing timing;
  timing.bytes = 2e9;
  timing.baseline.seconds = 1e-3;
  timing.copy_bytes_per_second = 6e12;
  timing.unit_lanes = 128;
  timing.cycles_per_second = 1e11;
  EXPECT_NEAR(costs.speedup_beside(timing), 2, 0.01);
}

TEST(EstimatedSpeedup, OfAStarterOnOneSmIsBoundByTheCardsSms) {
  // The one SM moves as many bytes a cycle as each of the cure's, and leaves DRAM nearly idle.
  const Costs costs{"Large", 100, 128, 3e9, false, true, {2e8, 3e9, 1}, {2e8, 3e9, 100}};
  Timing timing;
  timing.bytes = 3e9;
  timing.baseline.seconds = 0.1;
  timing.copy_bytes_per_second = 6e12;
  timing.unit_lanes = 128;
  timing.cycles_per_second = 20 * 2e9;
  EXPECT_NEAR(costs.speedup_beside(timing), 20 * 1.2, 0.1);
}

/// What the grader would measure of the starter on this card.
Timing starters_timing(const Costs& costs, const CardFigures& card) {
  Timing timing;
  timing.bytes = costs.bytes;
  timing.operations = costs.operations;
  timing.unit_lanes = costs.unit_lanes;
  timing.copy_bytes_per_second = card.copy_bytes_per_second;
  timing.cycles_per_second = static_cast<double>(card.multiprocessors) * card.clock_hertz;
  timing.baseline.seconds = costs.seconds_on(card, costs.starter);
  return timing;
}

TEST(StockLessons, HaveAnEstimatedTargetInReachWhateverTheBalanceOfSmsAndDram) {
  const Course course(".");
  for (const Lesson& lesson : course.lessons()) {
    const std::optional<Costs> costs = recorded_costs(lesson);
    if (!costs || costs->in_cache || costs->starter.other_seconds > 0) continue;
    for (const std::size_t multiprocessors : {16U, 24U, 40U, 78U, 132U}) {
      // For each SM, from an L4's DRAM to a whole H200's behind a small partition.
      for (const double bytes_a_cycle : {2, 4, 8, 16, 100}) {
        const double copy = bytes_a_cycle * static_cast<double>(multiprocessors) * 1.9e9;
        const int architecture = bytes_a_cycle < 8 ? 89 : 90;  // No Hopper's DRAM is so slow.
        if (!lesson.needed_architecture.allows(architecture)) continue;
        const CardFigures card{"Any", multiprocessors, 1.9e9, copy, 0, architecture, 2048, 25e9};
        const double estimate = costs->speedup_beside(starters_timing(*costs, card));
        EXPECT_LE(cautious_target_for(lesson.scoring, estimate), costs->speedup_on(card))
            << lesson.id << " on " << multiprocessors << " SMs, copying " << copy << " B/s";
      }
    }
  }
}

TEST(StockLessons, KeepTheirEffectOnEveryCard) {
  const Course course(".");
  for (const Lesson& lesson : course.lessons()) {
    // A lesson that is being written has no costs yet.
    if (lesson.number() > 24 && !fs::exists(lesson.costs())) continue;
    const std::optional<Costs> costs = recorded_costs(lesson);
    ASSERT_TRUE(costs) << lesson.id << " has changed. Run calibrate on a GPU.";
    for (const CardFigures& card : kStudentCards) {
      if (!lesson.needed_architecture.allows(card.architecture)) continue;
      EXPECT_GE(costs->speedup_on(card), lesson.id == "11-fma" ? 1.2 : 1.3)
          << lesson.id << " on " << card.name;
    }
  }
}

}  // namespace
}  // namespace clinic
