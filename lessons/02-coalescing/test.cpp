#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void detect_power(Gpu& gpu, std::size_t n) {
  const auto in_phase = gpu.input("in_phase", uniform<float>(n, -1, 1));
  const auto quadrature = gpu.input("quadrature", uniform<float>(n, -1, 1));
  const auto power = gpu.output<float>("power", n);
  const auto gain = gpu.draw<float>(0.25, 8);

  gpu.solve(Args{in_phase, quadrature, power, gain, n});

  // No term is negative, so nothing cancels, and the three successive roundings add up. Sixteen
  // also allow a method that uses hypotf, whose error is doubled by the squaring.
  EXPECT_THAT(power, MatchesElements([&](std::size_t i) {
                const double re = in_phase[i];
                const double im = quadrature[i];
                const double exact = gain * ((re * re) + (im * im));
                return Near{exact, 16 * kFloatRounding * exact};
              }));
}

using Coalescing = SizedLessonTest<>;
TEST_P(Coalescing, MatchesReference) { detect_power(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Coalescing, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 3 * sizeof(float);
  return {.problem = detect_power,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 4,
          .largest = 45'000'000};
}
