#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void deinterleave(Gpu& gpu, std::size_t frames, std::size_t length) {
  std::vector<int> shuffled(length);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  for (std::size_t k = 1; k < length; ++k)
    std::swap(shuffled[k], shuffled[gpu.draw<std::size_t>(0, k - 1)]);

  const auto received = gpu.input("received", uniform<float>(frames * length, -1, 1));
  const auto order = gpu.input("order", shuffled);
  const auto sorted = gpu.output<float>("sorted", frames * length);

  gpu.solve(Args{received, order, sorted, static_cast<int>(length), static_cast<unsigned>(frames)});

  // Values are only moved, so there is no tolerance.
  EXPECT_THAT(
      sorted,
      MatchesRows(length,
                  [&](std::size_t frame, std::span<Near> expected) {
                    for (std::size_t k = 0; k < length; ++k) {
                      expected[k] = {
                          received[(frame * length) + static_cast<std::size_t>(shuffled[k])], 0};
                    }
                  }))
      << "with frames of " << length;
}

using Occupancy = SizedLessonTest<>;
TEST_P(Occupancy, MatchesReference) {
  deinterleave(gpu, GetParam(), 4 * gpu.draw<std::size_t>(1, 200));
}
INSTANTIATE_TEST_SUITE_P(Sizes, Occupancy, testing::ValuesIn(edge_sizes(5000)));

using Frames = LessonTest;
TEST_F(Frames, Shortest) { deinterleave(gpu, 70'001, 4); }
TEST_F(Frames, AsTimed) { deinterleave(gpu, 9, 512); }

/// A kernel may choose its array by the length, so these lie on both sides of each usual size.
std::vector<std::size_t> lengths() {
  std::vector<std::size_t> all{kLongestFrame - 4, kLongestFrame};
  for (std::size_t power = 64; power < kLongestFrame; power *= 2) {
    all.insert(all.end(), {power, power + 4, (3 * power / 4) + 4});
  }
  return all;
}

using Lengths = SizedLessonTest<>;
TEST_P(Lengths, MatchesReference) { deinterleave(gpu, 2, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Symbols, Lengths, testing::ValuesIn(lengths()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kLength = 512;
  constexpr std::size_t kBytes = 2 * kLength * sizeof(float);
  return {.problem = [](Gpu& gpu, std::size_t frames) { deinterleave(gpu, frames, kLength); },
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .largest = (1 << 26) / kLength,
          .in_cache = true};
}
