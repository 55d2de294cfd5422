#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void deinterleave(Gpu& gpu, std::size_t n) {
  const auto frames = gpu.input("frames", uniform<float>(n * kChannels, -1, 1));
  const auto tracks = gpu.output<float>("tracks", n * kChannels);

  gpu.solve(Args{frames, tracks, n});

  // Values are only moved, so there is no tolerance.
  EXPECT_THAT(tracks, MatchesElements([&](std::size_t i) {
                return Near{frames[((i % n) * kChannels) + (i / n)], 0};
              }));
}

using BankConflicts = SizedLessonTest<>;
TEST_P(BankConflicts, MatchesReference) { deinterleave(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, BankConflicts, testing::ValuesIn(edge_sizes(100'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is 32 frames, so that tracks start on cache lines.
  constexpr std::size_t kBytes = sizeof(float) * 2 * 32 * kChannels;
  return {.problem = [](Gpu& gpu, std::size_t size) { deinterleave(gpu, 32 * size); },
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .largest = (1 << 21) / 32,
          .in_cache = true};
}
