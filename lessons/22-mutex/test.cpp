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

void find_among(Gpu& gpu, const Input<unsigned>& misfits) {
  const std::size_t n = misfits.size();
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

void find_between(Gpu& gpu, std::size_t n, unsigned low, unsigned high) {
  find_among(gpu, gpu.input("misfits", uniform<unsigned>(n, low, high)));
}

void find_best(Gpu& gpu, std::size_t n) { find_between(gpu, n, 1000, UINT_MAX - 1); }

using Mutex = SizedLessonTest<>;
TEST_P(Mutex, MatchesReference) { find_best(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Mutex, testing::ValuesIn(edge_sizes()));

// With random misfits, a kernel that skips a few candidates is nearly always right. Here the only
// perfect fit is at the end of a block or of the array, or at the start.
using Places = SizedLessonTest<>;
TEST_P(Places, FindsThePerfectFit) {
  std::vector<unsigned> misfits(std::max<std::size_t>(GetParam() + 1, 16'999), 1);
  misfits[GetParam()] = 0;
  find_among(gpu, gpu.input("misfits", misfits));
}
INSTANTIATE_TEST_SUITE_P(Best, Places,
                         testing::Values(0, 255, 8191, 8192, 16'383, 16'384, 16'998, 70'000));

using Ties = LessonTest;
TEST_F(Ties, AllEqual) { find_between(gpu, 50'001, 7, 7); }
TEST_F(Ties, ManyBlocksShareTheLowest) { find_between(gpu, 3'000'017, 5, 20'000); }
TEST_F(Ties, AboveTheSignBit) { find_between(gpu, 50'001, UINT_MAX - 5000, UINT_MAX - 1); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // Half the usual size, because the starter is so slow.
  return {.problem = find_best,
          .size = capacity.items(2 * sizeof(unsigned)),
          .bytes_per_item = sizeof(unsigned),
          .largest = 1 << 26};
}
