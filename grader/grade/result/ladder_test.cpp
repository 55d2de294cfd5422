#include "result/ladder.h"

#include <gtest/gtest.h>

namespace clinic {
namespace {

std::optional<Rung> rung_at(double speedup, std::optional<double> references_speedup) {
  Timing timing;
  timing.baseline.seconds = 1;
  timing.learner.seconds = 1 / speedup;
  if (references_speedup) timing.peers[Timing::kReference].seconds = 1 / *references_speedup;
  return rung_of(timing, {{2, "tiles"}, {4, "registers"}, {16, "pipeline"}});
}

TEST(Ladder, NamesTheStepThatWasReachedAndTheNext) {
  EXPECT_EQ(rung_at(1, 16)->number, 0);
  EXPECT_EQ(rung_at(1, 16)->next_step, "tiles");
  EXPECT_EQ(rung_at(3.8, 16)->step, "registers");
  EXPECT_EQ(rung_at(8, 16)->next_step, "pipeline");
  EXPECT_EQ(rung_at(20, 16)->number, 3);
  EXPECT_EQ(rung_at(20, 16)->next_step, "");
}

TEST(Ladder, FollowsTheReferenceOnThisCard) {
  EXPECT_EQ(rung_at(2, 4)->step, "registers");
  EXPECT_EQ(rung_at(4, 4)->number, 3);
  EXPECT_FALSE(rung_at(4, std::nullopt));
}

}  // namespace
}  // namespace clinic
