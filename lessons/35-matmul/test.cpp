#include "judge/lesson_test.h"
#include "judge/product_check.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kLargestSide = 8192;

// Each addition rounds a partial sum. The terms have random signs, so partial sums grow as the
// square root of k, and so does the effect of k random roundings. In any order of summation, the
// error's standard deviation is then at most about half a rounding of the sum of the terms' sizes,
// whatever k is. Factors in TF32 give about 90 roundings at k = 4096, and more at a smaller k.
constexpr double kShareOfTerms = 32 * kFloatRounding;

void multiply(Gpu& gpu, Shape shape) {
  const auto [m, n, k] = shape;
  const auto a = gpu.input("a", uniform<float>(m * k, -1, 1));
  const auto b = gpu.input("b", uniform<float>(k * n, -1, 1));
  const auto c = gpu.output<float>("c", m * n);

  gpu.solve(Args{a, b, c, static_cast<int>(m), static_cast<int>(n), static_cast<int>(k)});

  expect_product(gpu, {shape, false, kShareOfTerms, 0}, a, b, c);
}

void multiply_squares(Gpu& gpu, std::size_t size) {
  const std::size_t side = size / 4 * 4;
  multiply(gpu, {side, side, side});
}

/// From the seed, between `largest / 2` and `largest`.
std::size_t drawn(std::size_t largest) { return edge_sizes(largest).back(); }

std::vector<Shape> shapes() {
  return {{0, 8, 8},
          {5, 0, 8},
          {3, 4, 0},
          {1, 4, 4},
          {31, 36, 12},
          {33, 28, 68},
          {128, 128, 32},
          {129, 132, 76},
          {259, 12, 20},
          {3, 260, 136},
          {7, 8, 516},
          {drawn(100), 4 * drawn(40), 4 * drawn(32)},
          // The rest are too large for the simulator.
          {kLargestSide, 68, 36},
          {67, kLargestSide, 36},
          {65, 68, kLargestSide},
          {512, 768, 256},
          {drawn(2500), 4 * drawn(600), 4 * drawn(100)}};
}

using Matmul = SizedLessonTest<Shape>;
TEST_P(Matmul, MatchesReference) { multiply(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Shapes, Matmul, testing::ValuesIn(shapes()));

Amounts amounts_for(std::size_t size) {
  const auto side = static_cast<double>(size);
  const double terms = side * side * side;
  return {.bytes = 3 * sizeof(float) * side * side, .operations = 2 * terms, .instructions = terms};
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The size is the side of three square matrices.
  std::size_t side = 4096;
  while (amounts_for(side).bytes > static_cast<double>(capacity.bytes)) side /= 2;
  return {
      .problem = multiply_squares, .size = side, .largest = kLargestSide, .amounts = amounts_for};
}
