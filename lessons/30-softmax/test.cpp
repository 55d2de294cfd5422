#include <limits>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr float kMasked = -std::numeric_limits<float>::infinity();
constexpr std::size_t kVocabulary = 128'256;

void softmax_of_row(const Input<float>& logits, std::size_t row, std::span<Near> expected) {
  const std::size_t columns = expected.size();
  double largest = std::numeric_limits<double>::lowest();
  for (std::size_t c = 0; c < columns; ++c) {
    expected[c].value = logits[(row * columns) + c];
    largest = std::max(largest, expected[c].value);
  }
  double sum = 0;
  for (Near& each : expected) {
    each.value = std::exp(each.value - largest);
    sum += each.value;
  }
  // A rounding of an exponent x changes the result by |x| roundings. Exponents that matter are
  // within 70 of the largest, and a kernel may round them four times, as in a change to base 2.
  // One running sum over a whole row loses its smallest terms, which costs up to columns / 16
  // roundings with this data. Twice that is allowed.
  const double roundings = (4 * (std::abs(largest) + 70)) + (static_cast<double>(columns) / 8);
  for (Near& each : expected) {
    each.value /= sum;
    each.tolerance = (each.value * roundings * kFloatRounding) + 1e-30;
  }
}

template <class Data>
void check_softmax(Gpu& gpu, std::size_t rows, std::size_t columns, const Data& data) {
  const Input<float> logits = gpu.input("logits", data);
  const auto probabilities = gpu.output<float>("probabilities", rows * columns);

  gpu.solve(Args{logits, probabilities, static_cast<int>(rows), static_cast<int>(columns)});

  EXPECT_THAT(probabilities, MatchesRows(columns, [&](std::size_t row, std::span<Near> expected) {
                softmax_of_row(logits, row, expected);
              }));
}

void softmax_of_range(Gpu& gpu, std::size_t rows, std::size_t columns, float low, float high) {
  check_softmax(gpu, rows, columns, uniform<float>(rows * columns, low, high));
}

/// The logits lie around a drawn centre, so that no fixed offset can replace the maximum.
void softmax(Gpu& gpu, std::size_t rows, std::size_t columns) {
  const auto centre = gpu.draw<float>(-500, 500);
  softmax_of_range(gpu, rows, columns, centre - 8, centre + 8);
}

/// `logit(row, column)` gives each element.
template <class Logit>
void softmax_of(Gpu& gpu, std::size_t rows, std::size_t columns, const Logit& logit) {
  std::vector<float> logits(rows * columns);
  for (std::size_t i = 0; i < logits.size(); ++i) logits[i] = logit(i / columns, i % columns);
  check_softmax(gpu, rows, columns, logits);
}

using RowsAndColumns = std::pair<std::size_t, std::size_t>;

std::vector<RowsAndColumns> shapes() {
  std::vector<RowsAndColumns> all{{0, 8},      {1, 4},           {67, 12},
                                  {1, 32'004}, {1, kVocabulary}, {70'001, 4},
                                  {1031, 516}, {37, 50'304},     {5, kMostColumns}};
  for (const std::size_t fours : edge_sizes(16'000)) {
    if (fours > 0) all.emplace_back(fours < 2500 ? 3 : 2, 4 * fours);
  }
  return all;
}

using Softmax = SizedLessonTest<RowsAndColumns>;
TEST_P(Softmax, MatchesReference) { softmax(gpu, GetParam().first, GetParam().second); }
INSTANTIATE_TEST_SUITE_P(Shapes, Softmax, testing::ValuesIn(shapes()));

using Extremes = LessonTest;
TEST_F(Extremes, LargeLogits) { softmax_of_range(gpu, 3, 1000, 990, 1000); }
TEST_F(Extremes, VeryNegativeLogits) { softmax_of_range(gpu, 3, 1000, -1000, -990); }
TEST_F(Extremes, WholeRange) { softmax_of_range(gpu, 33, 100, -1000, 1000); }

// In the first row every logit is a new maximum. In the second, only the first is.
TEST_F(Extremes, RisingAndFalling) {
  softmax_of(gpu, 2, 10'000, [](std::size_t row, std::size_t column) {
    const float rising = (static_cast<float>(column) / 5) - 1000;
    return row == 0 ? rising : -rising;
  });
}

// A maximum that misses the one large logit makes its exponential overflow.
TEST_F(Extremes, OneLargeLogit) {
  std::vector<std::size_t> places{0, 8197, 8198, 8199};
  for (std::size_t k = 0; k < 8; ++k) places.push_back((1024 * k) + gpu.draw<std::size_t>(0, 1023));
  softmax_of(gpu, places.size(), 8200, [&](std::size_t row, std::size_t column) {
    return gpu.draw<float>(-8, 8) + (column == places[row] ? 200.0F : 0.0F);
  });
}

using Masked = LessonTest;
TEST_F(Masked, HalfOfTheWords) {
  softmax_of(gpu, 5, 3000, [&](std::size_t row, std::size_t column) {
    return column != row && gpu.draw(0, 1) == 0 ? kMasked : gpu.draw<float>(-8, 8);
  });
}

// Whole threads, warps and blocks see no finite logit.
TEST_F(Masked, AllButAFewWords) {
  constexpr std::size_t kColumns = 20'000;
  const std::vector<std::size_t> first{0, gpu.draw<std::size_t>(9000, 16'000), kColumns - 1};
  softmax_of(gpu, first.size(), kColumns, [&](std::size_t row, std::size_t column) {
    return column >= first[row] && column < first[row] + 5 ? gpu.draw<float>(-303, -300) : kMasked;
  });
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a row. It is so long that the rows being worked on do not fit in L2 together.
  constexpr std::size_t kBytes = 2 * sizeof(float) * kVocabulary;
  // An SM holds three of the starter's blocks. Whole waves keep the tail effect out of this lesson.
  const std::size_t wave = 3 * capacity.multiprocessors;
  const std::size_t most = capacity.bytes / kBytes;
  return {.problem = [](Gpu& gpu, std::size_t rows) { softmax(gpu, rows, kVocabulary); },
          .size = most < wave ? most : most / wave * wave,
          .bytes_per_item = kBytes,
          .operations_per_item = 4 * kVocabulary,
          .largest = (1 << 27) / kVocabulary};
}
