#include <climits>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

/// Adding these in order keeps the first of the lowest.
struct Lowest {
  unsigned misfit = UINT_MAX;
  unsigned index = UINT_MAX;

  Lowest operator+(const Lowest& later) const { return later.misfit < misfit ? later : *this; }
  void operator+=(const Lowest& later) { *this = *this + later; }
};

void find_between(Gpu& gpu, std::size_t n, unsigned low, unsigned high) {
  const auto misfits = gpu.input("misfits", uniform<unsigned>(n, low, high));
  const auto best = gpu.output<unsigned>("best (index, misfit)", 2);

  gpu.solve(Args{misfits, best.as<Match>(), n});

  // There is one right answer, so there is no tolerance.
  EXPECT_THAT(best, MatchesRows(std::size_t{2}, [&](std::size_t, std::span<unsigned> expected) {
                const Lowest lowest = sum_over(
                    n, [&](std::size_t i) { return Lowest{misfits[i], static_cast<unsigned>(i)}; });
                expected[0] = lowest.index;
                expected[1] = lowest.misfit;
              }));
}

void find_best(Gpu& gpu, std::size_t n) { find_between(gpu, n, 1000, UINT_MAX - 1); }

using Mutex = SizedLessonTest<>;
TEST_P(Mutex, MatchesReference) { find_best(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Mutex, testing::ValuesIn(edge_sizes()));

using Ties = LessonTest;
TEST_F(Ties, AllEqual) { find_between(gpu, 50'001, 7, 7); }
TEST_F(Ties, ManyBlocksShareTheLowest) { find_between(gpu, 3'000'017, 5, 20'000); }
TEST_F(Ties, AboveTheSignBit) { find_between(gpu, 50'001, UINT_MAX - 5000, UINT_MAX - 1); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // Half the usual size, because the starter is so slow.
  return {.problem = find_best,
          .size = capacity.items(2 * sizeof(unsigned)),
          .bytes_per_item = sizeof(unsigned)};
}
