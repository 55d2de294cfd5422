#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void mix(Gpu& gpu, std::size_t n) {
  const auto x = gpu.input("x", uniform<float>(n, -1, 1));
  const auto y = gpu.input("y", uniform<float>(n, -1, 1));
  const auto out = gpu.output<float>("out", n);
  const auto a = gpu.draw<float>(-4, 4);

  gpu.solve(Args{x, y, out, a, n});

  // The product and the sum each round once. Twice that allows for any order of operations.
  EXPECT_THAT(out, MatchesElements([&](std::size_t i) {
                const double scaled = static_cast<double>(a) * x[i];
                const double added = y[i];
                return Near{scaled + added,
                            4 * kFloatRounding * (std::abs(scaled) + std::abs(added))};
              }));
}

using FillTheGpu = SizedLessonTest<>;
TEST_P(FillTheGpu, MatchesReference) { mix(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, FillTheGpu, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 3 * sizeof(float);
  return {.problem = mix,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 2,
          .largest = 45'000'000};
}
