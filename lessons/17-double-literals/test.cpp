#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kRow = 8;  // Traces that the reference works on side by side, for speed.

void expect_heights(const Input<float>& samples, std::size_t n, std::size_t first,
                    std::span<Near> expected) {
  std::array<std::array<double, kRow>, kStages> states{};
  std::array<double, kRow> heights{};
  for (std::size_t k = 0; k < kTraceLength; ++k) {
    std::array<double, kRow> inputs{};
    for (std::size_t t = 0; t < expected.size(); ++t) inputs[t] = samples[(k * n) + first + t];
    for (auto& state : states) {
      for (std::size_t t = 0; t < kRow; ++t)
        inputs[t] = state[t] = (0.7 * state[t]) + (0.3 * inputs[t]);
    }
    for (std::size_t t = 0; t < kRow; ++t) heights[t] = std::max(heights[t], inputs[t]);
  }
  // No term is negative. A stage errs by three roundings a step, counting its constants', and
  // the errors of 1 / 0.3 steps add up.
  constexpr double kShare = kStages * 3 * kFloatRounding / 0.3;
  for (std::size_t t = 0; t < expected.size(); ++t) expected[t] = {heights[t], kShare * heights[t]};
}

void shape_pulses(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<float>(n * kTraceLength, 0, 1));
  const auto heights = gpu.output<float>("heights", n);

  gpu.solve(Args{samples, heights, n});

  EXPECT_THAT(heights, MatchesRows(kRow, [&](std::size_t row, std::span<Near> expected) {
                expect_heights(samples, n, row * kRow, expected);
              }));
}

using DoubleLiterals = SizedLessonTest<>;
TEST_P(DoubleLiterals, MatchesReference) { shape_pulses(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, DoubleLiterals, testing::ValuesIn(edge_sizes(30'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is 32 traces, so that rows start on cache lines.
  constexpr std::size_t kBytes = sizeof(float) * 32 * (kTraceLength + 1);
  constexpr int kUpdates = 32 * kTraceLength * kStages;
  return {.problem = [](Gpu& gpu, std::size_t size) { shape_pulses(gpu, 32 * size); },
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 2 * kUpdates,
          .arithmetic = {"fp32", kUpdates},
          .largest = (1 << 20) / 32};
}
