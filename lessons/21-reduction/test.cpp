#include <climits>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void sum_range(Gpu& gpu, std::size_t n, int low, int high) {
  const auto samples = gpu.input("samples", uniform<int>(n, low, high));
  const auto total = gpu.output<long long>("total", 1);

  gpu.solve(Args{samples, total, n});

  // Integer sums are exact in any order, so there is no tolerance.
  EXPECT_THAT(total, MatchesElements([&](std::size_t) {
                return sum_over(n, [&](std::size_t i) -> long long { return samples[i]; });
              }));
}

void sum_samples(Gpu& gpu, std::size_t n) { sum_range(gpu, n, INT_MIN, INT_MAX); }

using Reduction = SizedLessonTest<>;
TEST_P(Reduction, MatchesReference) { sum_samples(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Reduction, testing::ValuesIn(edge_sizes()));

// These sums pass 2^53, where a double starts to round.
using Extremes = LessonTest;
TEST_F(Extremes, LargestSamples) { sum_range(gpu, 5'000'011, INT_MAX - 1000, INT_MAX); }
TEST_F(Extremes, SmallestSamples) { sum_range(gpu, 5'000'011, INT_MIN, INT_MIN + 1000); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // Half the usual size: the starter takes a nanosecond or two for each sample.
  return {.problem = sum_samples,
          .size = capacity.items(2 * sizeof(int)),
          .bytes_per_item = sizeof(int),
          .operations_per_item = 0,
          .largest = 1 << 26};
}
