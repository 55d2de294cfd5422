#include <array>
#include <climits>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void search_between(Gpu& gpu, std::size_t n, std::int8_t lowest_sample, std::int8_t highest_sample,
                    std::int8_t highest_weight) {
  const auto symbols = gpu.input("symbols", uniform(n * kChips, lowest_sample, highest_sample));
  const auto codes =
      gpu.input("codes", uniform<std::int8_t>(std::size_t{kCodes} * kChips, -128, highest_weight));
  const auto best = gpu.output<int>("best", n);

  gpu.solve(Args{symbols.as<const Chips>(), codes.as<const Chips>(), best, n});

  std::array<std::array<std::int16_t, kChips>, kCodes> weights{};
  for (std::size_t k = 0; k < codes.size(); ++k)
    weights[k / kChips][k % kChips] = std::int16_t{codes[k]};
  // Integers are exact, so there is no tolerance.
  EXPECT_THAT(best, MatchesElements([&](std::size_t i) {
                std::array<std::int16_t, kChips> symbol{};
                for (std::size_t chip = 0; chip < kChips; ++chip)
                  symbol[chip] = std::int16_t{symbols[(i * kChips) + chip]};
                int largest = INT_MIN;
                for (const auto& code : weights) {
                  largest = std::max(
                      largest, std::inner_product(symbol.begin(), symbol.end(), code.begin(), 0));
                }
                return largest;
              }));
}

void search(Gpu& gpu, std::size_t n) { search_between(gpu, n, -128, 127, 127); }

using PipeBalance = SizedLessonTest<>;
TEST_P(PipeBalance, MatchesReference) { search(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, PipeBalance, testing::ValuesIn(edge_sizes(300'000)));

using Extremes = LessonTest;
TEST_F(Extremes, EveryCorrelationIsNegative) { search_between(gpu, 1000, 100, 127, -100); }
TEST_F(Extremes, LargestCorrelation) { search_between(gpu, 100, -128, -128, -128); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = sizeof(Chips) + sizeof(int);
  // Tensor cores can make all the products, so the only bound is the bytes. The unit is the plain
  // cure's, whose lanes scale its cost to other cards.
  return {.problem = search,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 32768),
          .bytes_per_item = kBytes,
          .arithmetic = {"dp4a", 0},
          .largest = 8'000'000};
}
