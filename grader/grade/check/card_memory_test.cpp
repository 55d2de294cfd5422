#include "check/card_memory.h"

#include <gtest/gtest.h>

#include <future>

#include "compile/module_traits.h"

namespace clinic {
namespace {

TEST(CardMemory, MakesAShareWaitUntilItFitsAndNoLaterOneOvertakeIt) {
  using namespace std::chrono_literals;
  CardMemory memory(100);
  const auto ask_for = [&](std::size_t bytes) {
    return std::async(std::launch::async,
                      [&memory, bytes] { const CardMemory::Share share(memory, bytes); });
  };
  std::optional<CardMemory::Share> held(std::in_place, memory, 60);
  ask_for(40).get();
  auto half = ask_for(50);
  EXPECT_EQ(half.wait_for(200ms), std::future_status::timeout);
  held->shrink_to(50);
  half.get();

  auto more_than_all = ask_for(1000);
  EXPECT_EQ(more_than_all.wait_for(500ms), std::future_status::timeout);
  auto little = ask_for(1);
  EXPECT_EQ(little.wait_for(200ms), std::future_status::timeout);
  held.reset();
  more_than_all.get();
  little.get();
}

TEST(CardMemory, IsSparedOnlyTheStacksOfAKernelThatCannotNeedThem) {
  EXPECT_FALSE(ModuleTraits::of_ptx(".entry sum() { ld.shared.f32 %f1, [%r1]; }").may_need_stacks);
  for (const char* ptx :
       {"call.uni (retval0), f, (param0);", ".local .b8 depot[64];", "alloca.u64"})
    EXPECT_TRUE(ModuleTraits::of_ptx(ptx).may_need_stacks) << ptx;
}

}  // namespace
}  // namespace clinic
