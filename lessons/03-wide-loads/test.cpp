#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void average_sweeps(Gpu& gpu, std::size_t n) {
  const std::size_t pitch = 256 * ((n / 256) + gpu.draw<std::size_t>(1, 3));
  const auto echoes = gpu.input("echoes", uniform<std::uint8_t>(kSweeps * pitch, 0, 255));
  const auto mean = gpu.output<std::uint8_t>("mean", n);

  gpu.solve(Args{echoes, mean, n, pitch});

  // Integers are exact, so there is no tolerance.
  EXPECT_THAT(mean, MatchesElements([&](std::size_t bin) {
                unsigned sum = kSweeps / 2;
                for (std::size_t sweep = 0; sweep < kSweeps; ++sweep)
                  sum += echoes[(sweep * pitch) + bin];
                return static_cast<std::uint8_t>(sum / kSweeps);
              }));
}

using WideLoads = SizedLessonTest<>;
TEST_P(WideLoads, MatchesReference) { average_sweeps(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, WideLoads, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = kSweeps + 1;
  return {.problem = average_sweeps, .size = capacity.items(kBytes), .bytes_per_item = kBytes};
}
