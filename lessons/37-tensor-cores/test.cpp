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

/// A layer with 8192 inputs and 3072 outputs. It is smaller if there are few rows.
Shape layer_for(std::size_t rows) {
  const std::size_t m = rows / 16 * 16;
  return {m, std::min<std::size_t>(m, 3072), std::min<std::size_t>(2 * m, 8192)};
}

void multiply_layer(Gpu& gpu, std::size_t rows) { multiply(gpu, layer_for(rows)); }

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

Amounts amounts_for(std::size_t rows) {
  const auto [m, n, k] = layer_for(rows);
  const auto terms = static_cast<double>(m * n * k);
  return {.bytes = static_cast<double>((sizeof(__half) * (m + n) * k) + (sizeof(float) * m * n)),
          .operations = 2 * terms,
          .instructions = terms};
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The size is the number of rows. With a multiple of 32 for each SM, the usual tiles divide
  // evenly among the SMs, so an idle last wave does not decide the time.
  const std::size_t unit = 32 * std::max<std::size_t>(capacity.multiprocessors, 1);
  std::size_t rows = std::min((4096 + unit - 1) / unit * unit, kLargestSide);
  while (amounts_for(rows).bytes > static_cast<double>(capacity.bytes)) rows /= 2;
  return {.problem = multiply_layer,
          .size = rows,
          .arithmetic = {"mma"},
          .largest = kLargestSide,
          .amounts = amounts_for};
}
