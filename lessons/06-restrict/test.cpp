#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void predistort(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<float>(n, -1, 1));
  const auto coefficients = gpu.input("coefficients", uniform<float>(kTerms, -1, 1));
  const auto bent = gpu.output<float>("bent", n);

  gpu.solve(Args{samples, coefficients, bent, n});

  std::array<double, kTerms> terms{};
  for (std::size_t k = 0; k < kTerms; ++k) terms[k] = coefficients[k];
  // Unfused, each step rounds twice, by at most a rounding of the sum of the terms' magnitudes.
  EXPECT_THAT(bent, MatchesElements([&](std::size_t i) {
                const double x = samples[i];
                double value = 0;
                double magnitude = 0;
                for (const double term : terms) {
                  value = (value * x) + term;
                  magnitude = (magnitude * std::abs(x)) + std::abs(term);
                }
                return Near{value, 2 * kTerms * kFloatRounding * magnitude};
              }));
}

using Restrict = SizedLessonTest<>;
TEST_P(Restrict, MatchesReference) { predistort(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Restrict, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(float);
  return {.problem = predistort,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 2 * (kTerms - 1),
          .arithmetic = {"fp32", kTerms - 1},
          .largest = 1 << 26,
          .in_cache = true};
}
