#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

using Counts = std::array<unsigned, kLevels>;

void expect_counts(const Input<unsigned char>& pixels, std::span<unsigned> expected) {
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  std::vector<Counts> pieces((pixels.size() + kPiece - 1) / kPiece);
  parallel_for(pieces.size(), [&](std::size_t piece) {
    const std::size_t end = std::min(pixels.size(), (piece + 1) * kPiece);
    Counts counts{};
    for (std::size_t i = piece * kPiece; i < end; ++i) ++counts[pixels[i]];
    pieces[piece] = counts;
  });
  for (std::size_t level = 0; level < expected.size(); ++level) {
    expected[level] = 0;
    for (const Counts& counts : pieces) expected[level] += counts[level];
  }
}

void count(Gpu& gpu, const Input<unsigned char>& pixels) {
  const auto counts = gpu.output<unsigned>("counts", kLevels);

  gpu.solve(Args{pixels, counts, pixels.size()});

  // Counts are exact in any order, so there is no tolerance.
  EXPECT_THAT(counts,
              MatchesRows(std::size_t{kLevels}, [&](std::size_t, std::span<unsigned> expected) {
                expect_counts(pixels, expected);
              }));
}

void count_between(Gpu& gpu, std::size_t n, int low, int high) {
  count(gpu, gpu.input("pixels", uniform(n, static_cast<unsigned char>(low),
                                         static_cast<unsigned char>(high))));
}

// The band starts at a multiple of its width. Its counters then always share one cache line, so
// the starter takes the same time on every sample.
void count_low_contrast(Gpu& gpu, std::size_t n) {
  constexpr int kBand = 32;
  const int low = kBand * gpu.draw(0, (kLevels / kBand) - 1);
  count_between(gpu, n, low, low + kBand - 1);
}

using Histogram = SizedLessonTest<>;
TEST_P(Histogram, MatchesReference) { count_between(gpu, GetParam(), 0, kLevels - 1); }
INSTANTIATE_TEST_SUITE_P(Sizes, Histogram, testing::ValuesIn(edge_sizes(400'000)));
INSTANTIATE_TEST_SUITE_P(Edges, Histogram,
                         testing::Values(15, 16, 17, 65'536, 1'100'003, 40'000'003));

using Images = LessonTest;
TEST_F(Images, LowContrast) { count_low_contrast(gpu, 70'001); }
TEST_F(Images, AllBlack) { count_between(gpu, 70'003, 0, 0); }
TEST_F(Images, AllWhite) { count_between(gpu, 20'011, kLevels - 1, kLevels - 1); }

// One count passes 2^24, where a float stops counting, and a block's share of it passes 2^16.
TEST_F(Images, LargeAndFlat) {
  const int level = gpu.draw(1, kLevels - 2);
  count_between(gpu, 80'000'023, level, level);
}

// For kernels that merge equal neighbours, or that guess the levels from a sample of the pixels.
TEST_F(Images, RunsOfEqualPixels) {
  std::vector<unsigned char> pixels;
  for (int run = 0; run < 400; ++run) {
    const auto length = gpu.draw<std::size_t>(1, run % 4 == 0 ? 1000 : 5);
    pixels.insert(pixels.end(), length, gpu.draw<unsigned char>(0, kLevels - 1));
  }
  count(gpu, gpu.input("pixels", pixels));
}

TEST_F(Images, DarkWithAFewStars) {
  std::vector<unsigned char> pixels(50'021, 3);
  for (int star = 0; star < 20; ++star) {
    const auto place = gpu.draw<std::size_t>(0, pixels.size() - 1);
    pixels[place] = gpu.draw<unsigned char>(100, kLevels - 1);
  }
  count(gpu, gpu.input("pixels", pixels));
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // A third of the usual size: the starter is slow, and the CPU counts every sample's pixels.
  return {.problem = count_low_contrast,
          .size = capacity.items(3),
          .bytes_per_item = 1,
          .largest = 1 << 28};
}
