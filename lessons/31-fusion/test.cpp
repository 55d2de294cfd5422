#include <numbers>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kTimedColumns = 4096;

double gelu(double x) {
  const double inner = std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x));
  return 0.5 * x * (1 + std::tanh(inner));
}

/// Brings a row to mean 0 and variance 1. Each tolerance grows by what the errors of the others do
/// to the mean and to the standard deviation.
void normalise(std::span<Near> row, double epsilon) {
  const auto mean_of = [&](auto term) {
    double sum = 0;
    for (const Near& each : row) sum += term(each);
    return sum / static_cast<double>(row.size());
  };
  const double mean = mean_of([](const Near& h) { return h.value; });
  const double variance = mean_of([&](const Near& h) { return std::pow(h.value - mean, 2); });
  const double deviation = std::sqrt(variance + epsilon);

  // One running sum of n terms, the worst order, is typically off by sqrt(n) / 4 roundings. The
  // constant covers short rows, and a fast division and square root.
  const double sum_error = (8 + (2 * std::sqrt(row.size()))) * kFloatRounding;
  const double mean_error =
      mean_of([&](const Near& h) { return h.tolerance + (sum_error * std::abs(h.value)); });
  const double deviation_error =
      std::sqrt(mean_of([](const Near& h) { return h.tolerance * h.tolerance; })) + mean_error +
      (sum_error * deviation);

  for (Near& each : row) {
    each.value = (each.value - mean) / deviation;
    each.tolerance =
        (each.tolerance + mean_error + (std::abs(each.value) * deviation_error)) / deviation;
  }
}

struct Ranges {
  float input = 2;   ///< Inputs and biases are this far either side of 0.
  float centre = 0;  ///< Of the residuals,
  float spread = 2;  ///< which are this far either side of it.
};

void finish_layer(Gpu& gpu, std::size_t rows, std::size_t columns, Ranges ranges = {}) {
  const std::size_t n = rows * columns;
  const auto input = gpu.input("input", uniform<float>(n, -ranges.input, ranges.input));
  const auto bias = gpu.input("bias", uniform<float>(columns, -ranges.input, ranges.input));
  const auto residual = gpu.input(
      "residual", uniform<float>(n, ranges.centre - ranges.spread, ranges.centre + ranges.spread));
  const auto gamma = gpu.input("gamma", uniform<float>(columns, -2, 2));
  const auto beta = gpu.input("beta", uniform<float>(columns, -1, 1));
  const auto output = gpu.output<float>("output", n);
  const auto epsilon = gpu.draw<float>(1e-6F, 1e-4F);

  gpu.solve(Args{input, bias, residual, gamma, beta, output, static_cast<int>(rows),
                 static_cast<int>(columns), epsilon});

  const auto reference = [&](std::size_t row, std::span<Near> expected) {
    for (std::size_t c = 0; c < columns; ++c) {
      const double x = double{input[(row * columns) + c]} + bias[c];
      const double h = gelu(x) + residual[(row * columns) + c];
      // What the contract allows to gelu, and the rounding of the addition.
      expected[c] = {h, (std::abs(x) / 2048) + (2 * kFloatRounding * std::abs(h))};
    }
    normalise(expected, epsilon);
    for (std::size_t c = 0; c < columns; ++c) {
      const double factor = gamma[c];
      const double offset = beta[c];
      expected[c] = {
          (expected[c].value * factor) + offset,
          (expected[c].tolerance * std::abs(factor)) + (4 * kFloatRounding * std::abs(offset))};
    }
  };
  EXPECT_THAT(output, MatchesRows(columns, reference));
}

using RowsAndColumns = std::pair<std::size_t, std::size_t>;

std::vector<RowsAndColumns> shapes() {
  std::vector<RowsAndColumns> all{{0, 8},      {1, 4},       {67, 12},           {37, 768},
                                  {1, 8188},   {5, 8192},    {70'001, 4},        {1031, 516},
                                  {301, 5120}, {2503, 1024}, {263, kMostColumns}};
  for (const std::size_t fours : edge_sizes(kMostColumns / 4)) {
    if (fours > 0) all.emplace_back(3, 4 * fours);
  }
  return all;
}

using Fusion = SizedLessonTest<RowsAndColumns>;
TEST_P(Fusion, MatchesReference) { finish_layer(gpu, GetParam().first, GetParam().second); }
INSTANTIATE_TEST_SUITE_P(Shapes, Fusion, testing::ValuesIn(shapes()));

using Extremes = LessonTest;
// The mean of the squares, less the square of the mean, loses most of its digits here.
TEST_F(Extremes, LargeMean) { finish_layer(gpu, 24, 260, {.input = 0.5F, .centre = 1990}); }
TEST_F(Extremes, LargeMeanInLongRows) {
  finish_layer(gpu, 8, 4100, {.input = 0.5F, .centre = -1990});
}
// Epsilon is larger than the variance.
TEST_F(Extremes, SmallVariance) { finish_layer(gpu, 5, 260, {.input = 1e-3F, .spread = 1e-3F}); }
TEST_F(Extremes, NoVariance) { finish_layer(gpu, 2, 36, {.input = 0, .spread = 0}); }
// An exponential inside tanh overflows.
TEST_F(Extremes, LargeInputs) { finish_layer(gpu, 5, 260, {.input = 50}); }
// With gelu's share of the tolerance gone, one missing term in a long sum shows.
TEST_F(Extremes, OnlyResiduals) { finish_layer(gpu, 3, 8188, {.input = 0, .spread = 2000}); }

TEST(Facts, GeluHasItsKnownValues) {
  EXPECT_NEAR(gelu(1), 0.8412, 1e-4);
  EXPECT_NEAR(gelu(-1), -0.1588, 1e-4);
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a row. The bias, gamma and beta together take as much room as one more.
  constexpr std::size_t kBytes = 3 * sizeof(float) * kTimedColumns;
  return {.problem =
              [](Gpu& gpu, std::size_t rows) {
                finish_layer(gpu, rows, kTimedColumns, {.centre = gpu.draw<float>(-4, 4)});
              },
          .size = (capacity.bytes / kBytes) - 1,
          .bytes_per_item = kBytes,
          .operations_per_item = 16 * kTimedColumns,
          .largest = (1 << 26) / kTimedColumns};
}
