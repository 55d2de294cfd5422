#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void detect_onsets(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<float>(n + kLags, -1, 1));
  const auto change = gpu.output<float>("change", n);

  gpu.solve(Args{samples, change, n});

  // No term is negative, so each difference and each addition errs by a rounding of the sum at
  // most.
  constexpr std::size_t kRow = 128;
  EXPECT_THAT(change, MatchesRows(kRow, [&](std::size_t row, std::span<Near> expected) {
                std::array<double, kRow + kLags> window{};
                for (std::size_t i = 0; i < expected.size() + kLags; ++i)
                  window[i] = samples[(row * kRow) + i];
                for (std::size_t i = 0; i < expected.size(); ++i) {
                  double sum = 0;
                  for (std::size_t lag = 1; lag <= kLags; ++lag)
                    sum += std::abs(window[i + lag] - window[i]);
                  expected[i] = {sum, 2 * kLags * kFloatRounding * sum};
                }
              }));
}

using TextureMyth = SizedLessonTest<>;
TEST_P(TextureMyth, MatchesReference) { detect_onsets(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, TextureMyth, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(float);
  return {.problem = detect_onsets,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = (2 * kLags) - 1,
          .arithmetic = {"fp32", (2 * kLags) - 1},
          .largest = 1 << 26,
          .in_cache = true};
}
