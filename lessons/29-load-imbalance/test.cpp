#include <map>
#include <random>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr int kMostRows = 1 << 22;
constexpr int kMostColumns = 1 << 22;
constexpr std::size_t kMeanLength = 6;
/// So short an x stays in cache. With a long one, fetching it at random would take most of the time
/// of a balanced kernel.
constexpr int kUsualColumns = 4096;

// The products have random signs, so a partial sum stays within a few times their norm. Each of n
// additions rounds one, and those errors grow as the root of n: 16 times that covers any order.
// The constant admits a kernel that subtracts running totals over a tile of a few thousand entries.
double tolerance(int length, double sum_of_squares) {
  return (16 * kFloatRounding * std::sqrt(length * sum_of_squares)) + 1e-4;
}

void multiply(Gpu& gpu, const std::vector<int>& lengths, int column_count = kUsualColumns) {
  std::vector<int> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  const auto entries = static_cast<std::size_t>(starts.back());

  const auto row_starts = gpu.input("row_starts", starts);
  const auto columns = gpu.input("columns", uniform(entries, 0, column_count - 1));
  const auto values = gpu.input("values", uniform<float>(entries, -1, 1));
  const auto x = gpu.input("x", uniform<float>(static_cast<std::size_t>(column_count), -1, 1));
  const auto y = gpu.output<float>("y", lengths.size());
  const auto scratch = gpu.output<int>("scratch", scratch_words(lengths.size(), entries));

  gpu.solve(Args{row_starts, columns, values, x, y, scratch, static_cast<int>(lengths.size()),
                 column_count, starts.back()});

  EXPECT_THAT(y, MatchesElements([&](std::size_t row) {
                double sum = 0;
                double sum_of_squares = 0;
                for (int i = starts[row]; i < starts[row + 1]; ++i) {
                  const double product = double{values[i]} * x[columns[i]];
                  sum += product;
                  sum_of_squares += product * product;
                }
                return Near{sum, tolerance(lengths[row], sum_of_squares)};
              }));
}

/// The k-th longest row has a length in proportion to 1 / (k + 1). The seed gives the rows' order.
std::vector<int> power_law(std::size_t rows, std::size_t entries, unsigned seed) {
  const auto weight = [](std::size_t rank) { return 1 / static_cast<double>(rank + 2); };
  double total = 0;
  for (std::size_t rank = 0; rank < rows; ++rank) total += weight(rank);
  const double scale = static_cast<double>(entries) / total;

  std::vector<int> lengths(rows);
  double so_far = 0;
  int start = 0;
  for (std::size_t rank = 0; rank < rows; ++rank) {
    so_far += weight(rank);
    const auto end = static_cast<int>(std::lrint(so_far * scale));
    lengths[rank] = end - start;
    start = end;
  }
  std::ranges::shuffle(lengths, std::mt19937_64(seed));
  return lengths;
}

unsigned draw_seed(Gpu& gpu) { return gpu.draw(0U, ~0U); }

std::size_t rows_for(std::size_t entries) {
  return std::min<std::size_t>((entries / kMeanLength) + 1, kMostRows);
}

void multiply_power_law(Gpu& gpu, std::size_t entries) {
  multiply(gpu, power_law(rows_for(entries), entries, draw_seed(gpu)));
}

/// Times depend on where the long rows lie, so those keep their numbers and offsets in every
/// sample. The rows between them are rotated, so that no preparation can be reused.
void multiply_with_fixed_long_rows(Gpu& gpu, std::size_t entries) {
  constexpr int kLongRow = 1000;
  thread_local std::map<std::size_t, std::vector<int>> lengths_by_size;
  if (!lengths_by_size.contains(entries)) {
    lengths_by_size[entries] = power_law(rows_for(entries), entries, 1);
  }
  std::vector<int> lengths = lengths_by_size[entries];
  for (auto first = lengths.begin(); first != lengths.end();) {
    const auto long_row =
        std::find_if(first, lengths.end(), [](int length) { return length >= kLongRow; });
    std::rotate(first, first + gpu.draw<std::ptrdiff_t>(0, long_row - first), long_row);
    first = long_row == lengths.end() ? long_row : long_row + 1;
  }
  multiply(gpu, lengths);
}

std::vector<int> drawn_lengths(Gpu& gpu, std::size_t rows, int shortest, int longest) {
  std::vector<int> lengths(rows);
  for (int& length : lengths) length = gpu.draw(shortest, longest);
  return lengths;
}

using LoadImbalance = SizedLessonTest<>;
TEST_P(LoadImbalance, MatchesReference) { multiply_power_law(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, LoadImbalance, testing::ValuesIn(edge_sizes(150'000)));

using Rows = LessonTest;
TEST_F(Rows, None) { multiply(gpu, {}); }
TEST_F(Rows, AllEmpty) { multiply(gpu, std::vector<int>(1025)); }
TEST_F(Rows, OneEntryEach) { multiply(gpu, std::vector<int>(4099, 1), 1); }
TEST_F(Rows, ShortOrEmpty) { multiply(gpu, drawn_lengths(gpu, 3001, 0, 3), 37); }
TEST_F(Rows, AboutAWarpLong) { multiply(gpu, drawn_lengths(gpu, 257, 30, 34), 1000); }
TEST_F(Rows, AllLong) { multiply(gpu, drawn_lengths(gpu, 33, 1000, 3000)); }
TEST_F(Rows, OneHoldsEverything) { multiply(gpu, {0, 0, 20'011, 0}, 6007); }

// Rows start and end exactly where a thread's, a warp's or a block's entries do.
TEST_F(Rows, EndAtPowersOfTwo) {
  multiply(gpu, {4, 4, 8, 0, 16, 32, 64, 128, 256, 0, 0, 512, 1024, 2047, 1, 4096, 1, 8191, 0});
}

// More rows lie between two entries than any tile has entries.
TEST_F(Rows, LongRunsOfEmptyOnes) {
  std::vector<int> lengths(14'000);
  lengths[2500] = 3;
  lengths[11'001] = 700;
  lengths[11'400] = 1;
  multiply(gpu, lengths);
}

TEST_F(Rows, ManyLongOnes) { multiply(gpu, drawn_lengths(gpu, 1100, 4000, 9000), 70'001); }
TEST_F(Rows, OneVeryLong) { multiply(gpu, {5, 1'200'007, 2}, 1'000'003); }

using Limits = LessonTest;
TEST_F(Limits, MostRowsAndColumns) {
  multiply(gpu, power_law(kMostRows, 3'000'017, draw_seed(gpu)), kMostColumns);
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kEntryBytes = sizeof(int) + sizeof(float);
  constexpr double kRowBytes = sizeof(int) + sizeof(float);
  // Far below the usual size, because one thread of the starter reads 4% of the entries.
  return {.problem = multiply_with_fixed_long_rows,
          .size = capacity.items(8 * kEntryBytes),
          .bytes_per_item = kEntryBytes + (kRowBytes / kMeanLength),
          .operations_per_item = 2,
          .largest = 1 << 26};
}
