#include <climits>
#include <mutex>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

/// The reference works in rows of this length, so that it can check any part of the output.
constexpr std::size_t kRow = 4096;

/// For each row, the sum of all values before it.
std::vector<unsigned> sums_before_rows(const Input<unsigned>& values) {
  std::vector<unsigned> sums((values.size() / kRow) + 1);
  parallel_for(sums.size() - 1, [&](std::size_t row) {
    unsigned sum = 0;
    for (std::size_t i = row * kRow; i < (row + 1) * kRow; ++i) sum += values[i];
    sums[row + 1] = sum;
  });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

void scan_between(Gpu& gpu, std::size_t n, unsigned low, unsigned high) {
  const auto values = gpu.input("values", uniform(n, low, high));
  const auto sums = gpu.output<unsigned>("sums", n);
  const auto scratch = gpu.output<unsigned>("scratch", scratch_words(n));

  gpu.solve(Args{values, sums, scratch, n});

  // Unsigned sums are the same in any order, so there is no tolerance.
  std::once_flag once;
  std::vector<unsigned> before;
  EXPECT_THAT(sums, MatchesRows(kRow, [&](std::size_t row, std::span<unsigned> expected) {
                std::call_once(once, [&] { before = sums_before_rows(values); });
                unsigned sum = before[row];
                for (std::size_t i = 0; i < expected.size(); ++i) {
                  sum += values[(row * kRow) + i];
                  expected[i] = sum;
                }
              }));
}

void scan(Gpu& gpu, std::size_t n) { scan_between(gpu, n, 0, UINT_MAX); }

using Scan = SizedLessonTest<>;
TEST_P(Scan, MatchesReference) { scan(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Scan, testing::ValuesIn(edge_sizes(50'000)));

// Past 256^2, 1024^2 and 256^3, the totals of tiles of those sizes need one more level.
INSTANTIATE_TEST_SUITE_P(Levels, Scan,
                         testing::Values(2, 16'384, 28'674, 66'051, 1'050'627, 17'000'003));

using Values = LessonTest;
// For kernels that take a sum of 0 to mean that a tile is not ready.
TEST_F(Values, AllZero) { scan_between(gpu, 20'001, 0, 0); }
TEST_F(Values, AllLargest) { scan_between(gpu, 9'001, UINT_MAX, UINT_MAX); }
TEST_F(Values, Flags) { scan_between(gpu, 3'001, 0, 1); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(unsigned);
  return {.problem = scan,
          .size = capacity.items(kBytes + 1),  // The extra byte leaves room for the scratch.
          .bytes_per_item = kBytes,
          .largest = 1 << 26};
}
