#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kRow = 16;  // Resonators that the reference works on side by side, for speed.
constexpr float kWidestStart = 0.01F;

void expect_ends(const Input<float>& starts, double stiffness, std::size_t first,
                 std::span<Near> expected) {
  std::array<double, kRow> x{};
  std::array<double, kRow> v{};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    x[i] = starts[2 * (first + i)];
    v[i] = starts[(2 * (first + i)) + 1];
  }
  for (int step = 0; step < kSteps; ++step) {
    for (std::size_t i = 0; i < kRow; ++i) {
      v[i] -= x[i] * (stiffness + (x[i] * x[i]));
      x[i] += v[i];
    }
  }
  // A step changes the amplitude, which is under 0.1, by two roundings at most. The frequency
  // depends on it, which over the whole run magnifies an error less than eightfold.
  constexpr double kTolerance = 8 * kSteps * 2 * kFloatRounding * 0.1;
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = {x[i], kTolerance};
}

void ring(Gpu& gpu, std::size_t n) {
  const auto starts = gpu.input("starts", uniform<float>(2 * n, -kWidestStart, kWidestStart));
  const auto ends = gpu.output<float>("ends", n);
  const auto stiffness = gpu.draw<float>(0.01F, 0.02F);

  gpu.solve(Args{starts.as<const float2>(), ends, stiffness, n});

  EXPECT_THAT(ends, MatchesRows(kRow, [&](std::size_t row, std::span<Near> expected) {
                expect_ends(starts, stiffness, row * kRow, expected);
              }));
}

using Ilp = SizedLessonTest<>;
TEST_P(Ilp, MatchesReference) { ring(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Ilp, testing::ValuesIn(edge_sizes(300'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  return {.problem = ring,
          .size = (capacity.multiprocessors * kThreads * 96) - 1,
          .bytes_per_item = sizeof(float2) + sizeof(float),
          .operations_per_item = 4 * kSteps,
          .arithmetic = {"fp32", 2 * kSteps},
          .largest = 3'000'000};
}
