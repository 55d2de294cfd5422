#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void average_between(Gpu& gpu, std::size_t n, std::uint8_t weakest, std::uint8_t strongest) {
  const auto echoes = gpu.input("echoes", uniform(n * kEchoes, weakest, strongest));
  const auto mean = gpu.output<std::uint8_t>("mean", n);

  gpu.solve(Args{echoes, mean, n});

  // Integers are exact, so there is no tolerance.
  EXPECT_THAT(mean, MatchesElements([&](std::size_t bin) {
                unsigned sum = kEchoes / 2;
                for (std::size_t k = 0; k < kEchoes; ++k) sum += echoes[(bin * kEchoes) + k];
                return static_cast<std::uint8_t>(sum / kEchoes);
              }));
}

void average_echoes(Gpu& gpu, std::size_t n) { average_between(gpu, n, 0, 255); }

using WideLoads = SizedLessonTest<>;
TEST_P(WideLoads, MatchesReference) { average_echoes(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, WideLoads, testing::ValuesIn(edge_sizes(1'000'000)));

using Extremes = LessonTest;
TEST_F(Extremes, EveryEchoIsAtFullScale) { average_between(gpu, 300, 255, 255); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = kEchoes + 1;
  return {.problem = average_echoes,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .largest = 1 << 24,
          .in_cache = true};
}
