#include "judge/lesson_test.h"
#include "judge/product_check.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kLargestSide = 8192;

// Products of halves are exact in a float. Tensor cores cut bits off their sums where other units
// round, so the errors can all have one sign. The terms have random signs, so a partial sum stays
// under about 2 sqrt(k), while the terms' sizes add up to k / 4. Losing half a rounding of the
// partial sum for every term then costs 4 sqrt(k) roundings of that total, or 512 at the largest k.
// One sum in half precision loses up to 8192 roundings of the result.
constexpr double kShareOfTerms = 1024 * kFloatRounding;

void multiply(Gpu& gpu, Shape shape) {
  const auto [m, n, k] = shape;
  const auto a = gpu.input("a", uniform<__half>(m * k, -1, 1));
  const auto b = gpu.input("b", uniform<__half>(n * k, -1, 1));
  const auto c = gpu.output<float>("c", m * n);

  gpu.solve(Args{a, b, c, static_cast<int>(m), static_cast<int>(n), static_cast<int>(k)});

  expect_product(gpu, {shape, true, kShareOfTerms, 0}, a, b, c);
}

void multiply_layer(Gpu& gpu, std::size_t size) {
  const std::size_t side = size / 16 * 16;
  multiply(gpu, {side, side, 2 * side});
}

/// A multiple of 16 from the seed, between about `largest / 2` and `largest`.
std::size_t drawn(std::size_t largest) { return 16 * edge_sizes(largest / 16).back(); }

std::vector<Shape> shapes() {
  return {{0, 16, 16},
          {16, 0, 16},
          {16, 16, 16},
          {32, 48, 48},
          {48, 16, 592},
          {128, 128, 64},
          {272, 16, 96},
          {16, 272, 336},
          {144, 272, 80},
          {drawn(96), drawn(160), drawn(224)},
          // The rest are too large for the simulator.
          {kLargestSide, 80, 48},
          {80, kLargestSide, 48},
          {48, 80, 2 * kLargestSide},
          {512, 768, 256},
          {drawn(2560), drawn(2400), drawn(640)}};
}

using TensorCores = SizedLessonTest<Shape>;
TEST_P(TensorCores, MatchesReference) { multiply(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Shapes, TensorCores, testing::ValuesIn(shapes()));

Amounts amounts_for(std::size_t size) {
  const auto side = static_cast<double>(size);
  const double k = 2 * side;
  return {.bytes = (2 * sizeof(__half) * side * k) + (sizeof(float) * side * side),
          .operations = 2 * side * side * k,
          .instructions = side * side * k};
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The size is the side of a square result. Its sums are twice as long as that.
  std::size_t side = 4096;
  while (amounts_for(side).bytes > static_cast<double>(capacity.bytes)) side /= 2;
  return {.problem = multiply_layer,
          .size = side,
          .arithmetic = {"mma"},
          .largest = kLargestSide,
          .amounts = amounts_for};
}
