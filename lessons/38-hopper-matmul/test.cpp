#include "judge/lesson_test.h"
#include "judge/product_check.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kLargestSide = 8192;

// Products of bfloat16 are exact in a float. Tensor cores cut bits off their sums where other units
// round, so the errors can all have one sign. The terms have random signs, so a partial sum stays
// under about 2 sqrt(k), while the terms' sizes add up to k / 4. Losing half a rounding of the
// partial sum for every term then costs 4 sqrt(k) roundings of that total, or 362 at the largest k.
constexpr double kShareOfTerms = 1024 * kFloatRounding;

// The result may be rounded up or down to the 8 bits of a bfloat16.
constexpr double kShareOfResult = 0x1p-7;

void multiply(Gpu& gpu, Shape shape) {
  const auto [m, n, k] = shape;
  const auto a = gpu.input("a", uniform<__nv_bfloat16>(m * k, -1, 1));
  const auto b = gpu.input("b", uniform<__nv_bfloat16>(n * k, -1, 1));
  const auto c = gpu.output<__nv_bfloat16>("c", m * n);

  gpu.solve(Args{a, b, c, static_cast<int>(m), static_cast<int>(n), static_cast<int>(k)});

  expect_product(gpu, {shape, true, kShareOfTerms, kShareOfResult}, a, b, c);
}

void multiply_squares(Gpu& gpu, std::size_t size) {
  const std::size_t side = size / 8 * 8;
  multiply(gpu, {side, side, side});
}

/// From the seed, between `largest / 2` and `largest`.
std::size_t drawn(std::size_t largest) { return edge_sizes(largest).back(); }

std::vector<Shape> shapes() {
  return {{0, 8, 8},
          {5, 0, 8},
          {1, 8, 8},
          {33, 40, 72},
          {47, 16, 648},
          {128, 256, 64},
          {257, 24, 96},
          {9, 264, 328},
          {131, 264, 88},
          {drawn(100), 8 * drawn(20), 8 * drawn(28)},
          // The rest are too large for the simulator. The last three have more tiles than SMs.
          {kLargestSide, 88, 56},
          {81, kLargestSide, 56},
          {65, 72, kLargestSide},
          {1024, 768, 512},
          {4353, 2312, 8},
          {2305, 4360, 200},
          {3000 + drawn(1000), 8 * (300 + drawn(200)), 8 * drawn(80)}};
}

using HopperMatmul = SizedLessonTest<Shape>;
TEST_P(HopperMatmul, MatchesReference) { multiply(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Shapes, HopperMatmul, testing::ValuesIn(shapes()));

Amounts amounts_for(std::size_t size) {
  const auto side = static_cast<double>(size);
  return {.bytes = 3 * sizeof(__nv_bfloat16) * side * side,
          .operations = 2 * side * side * side,
          .instructions = side * side * side};
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The size is the side of three square matrices.
  std::size_t side = 4096;
  while (amounts_for(side).bytes > static_cast<double>(capacity.bytes)) side /= 2;
  return {.problem = multiply_squares,
          .size = side,
          .arithmetic = {"wgmma"},
          .largest = kLargestSide,
          .amounts = amounts_for};
}
