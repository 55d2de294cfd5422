#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void calibrate(Gpu& gpu, std::size_t n) {
  const auto raw = gpu.input("raw", uniform<float>(n, -1, 1));
  const auto calibrated = gpu.output<float>("calibrated", n);
  const auto gain = gpu.draw<float>(1.5, 4);
  const auto offset = gpu.draw<float>(-1, 1);

  gpu.solve(Args{raw, calibrated, gain, offset, n});

  // Unfused, the product and the sum round once each. Four roundings allow for other ways
  // to write the formula.
  EXPECT_THAT(calibrated, MatchesElements([&](std::size_t i) {
                const double product = double{gain} * raw[i];
                return Near{product + offset,
                            4 * kFloatRounding * (std::abs(product) + std::abs(offset))};
              }));
}

using LoadsInFlight = SizedLessonTest<>;
TEST_P(LoadsInFlight, MatchesReference) { calibrate(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, LoadsInFlight, testing::ValuesIn(edge_sizes(4'000'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(float);
  return {.problem = calibrate,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 2,
          .largest = 1 << 26,
          .in_cache = true};
}
