#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kCellsInRow = 8;  // The reference works on these side by side, for speed.

void expect_cells(const Input<float>& before, const Input<float>& rates, std::size_t first,
                  std::span<Near> expected) {
  std::array<std::array<double, kCellsInRow>, kSpecies> c{};
  std::array<std::array<double, kCellsInRow>, kSpecies> r{};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    c[i % kSpecies][i / kSpecies] = before[first + i];
    r[i % kSpecies][i / kSpecies] = rates[first + i];
  }
  for (int step = 0; step < kSteps; ++step) {
    for (std::size_t k = 0; k < kCellsInRow; ++k) {
      c[0][k] -= r[0][k] * c[0][k] * c[0][k];
      c[1][k] -= r[1][k] * c[1][k] * c[1][k] * c[1][k];
      c[2][k] += r[2][k] * c[2][k] * (1 - c[2][k]);
      c[3][k] += r[3][k] * (1 - (c[3][k] * c[3][k]));
    }
  }
  // A step errs by two roundings of c at most, and no law enlarges a relative error.
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double exact = c[i % kSpecies][i / kSpecies];
    expected[i] = {exact, 2 * kSteps * kFloatRounding * exact};
  }
}

void react_up_to(Gpu& gpu, std::size_t cells, float fastest) {
  const auto before = gpu.input("before", uniform<float>(kSpecies * cells, 0.05F, 1));
  const auto rates = gpu.input("rates", uniform<float>(kSpecies * cells, 0.001F, fastest));
  const auto after = gpu.output<float>("after", kSpecies * cells);

  gpu.solve(Args{before, rates, after, cells});

  constexpr std::size_t kRow = kSpecies * kCellsInRow;
  EXPECT_THAT(after, MatchesRows(kRow, [&](std::size_t row, std::span<Near> expected) {
                expect_cells(before, rates, row * kRow, expected);
              }));
}

// At such rates the steps are far from the continuous laws, whose solutions have closed forms.
void react(Gpu& gpu, std::size_t cells) { react_up_to(gpu, cells, 0.2F); }

using Divergence = SizedLessonTest<>;
TEST_P(Divergence, MatchesReference) { react(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Divergence, testing::ValuesIn(edge_sizes(100'000)));

// Fast reactions reach equilibrium, where a mistake in the first steps has no effect.
using Rates = LessonTest;
TEST_F(Rates, AllSlow) { react_up_to(gpu, 300, 0.01F); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = sizeof(float) * 3 * kSpecies;
  return {.problem = react,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 16384),
          .bytes_per_item = kBytes,
          .operations_per_item = 15 * kSteps,
          .arithmetic = {"fp32", 7 * kSteps},
          .largest = 4'000'000};
}
