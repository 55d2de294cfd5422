#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void mix_callers(Gpu& gpu, std::size_t n) {
  const auto codes = gpu.input("codes", uniform<std::uint8_t>(4 * n, 0, kCodes - 1));
  const auto levels = gpu.input("levels", uniform<float>(kCodes, -1, 1));
  const auto mixed = gpu.output<float>("mixed", n);

  gpu.solve(Args{codes.as<const uchar4>(), levels, mixed, n});

  std::array<double, kCodes> table{};
  for (std::size_t code = 0; code < kCodes; ++code) table[code] = levels[code];
  // Three additions in any order, each off by a rounding of the levels' magnitudes at most.
  EXPECT_THAT(mixed, MatchesElements([&](std::size_t i) {
                Near sum;
                for (std::size_t caller = 0; caller < 4; ++caller) {
                  const double level = table[codes[(4 * i) + caller]];
                  sum.value += level;
                  sum.tolerance += 4 * kFloatRounding * std::abs(level);
                }
                return sum;
              }));
}

using ConstantLookup = SizedLessonTest<>;
TEST_P(ConstantLookup, MatchesReference) { mix_callers(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, ConstantLookup, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = sizeof(uchar4) + sizeof(float);
  return {.problem = mix_callers,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 3,
          .largest = 1 << 26};
}
