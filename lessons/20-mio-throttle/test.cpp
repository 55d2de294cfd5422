#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kRow = 128;

void expect_row(const Input<float>& samples, const Args& args, std::size_t first,
                std::span<Near> expected) {
  std::array<double, kRow + kTaps> window{};
  for (std::size_t i = 0; i < expected.size() + kTaps; ++i) window[i] = samples[first + i];
  std::array<double, kRow> sums{};
  double magnitudes = 0;
  for (std::size_t k = 0; k < kTaps; ++k) {
    for (std::size_t i = 0; i < kRow; ++i) sums[i] += args.taps[k] * window[i + k];
    magnitudes += std::abs(args.taps[k]);
  }
  // In any order, each addition errs by a rounding of a partial sum. Those of random terms stay
  // below a quarter of the taps' magnitudes, on average over the sum, and are usually far smaller.
  const double tolerance = kTaps * kFloatRounding * magnitudes / 4;
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = {sums[i], tolerance};
}

void filter(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<float>(n + kTaps, -1, 1));
  const auto filtered = gpu.output<float>("filtered", n);
  Args args{samples, filtered, n, {}};
  for (float& tap : args.taps) tap = gpu.draw<float>(-1, 1);

  gpu.solve(args);

  EXPECT_THAT(filtered, MatchesRows(kRow, [&](std::size_t row, std::span<Near> expected) {
                expect_row(samples, args, row * kRow, expected);
              }));
}

using MioThrottle = SizedLessonTest<>;
TEST_P(MioThrottle, MatchesReference) { filter(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, MioThrottle, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(float);
  return {.problem = filter,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 262144),
          .bytes_per_item = kBytes,
          .operations_per_item = 2 * kTaps,
          .arithmetic = {"fp32", kTaps},
          .largest = 1 << 26,
          .in_cache = true};
}
