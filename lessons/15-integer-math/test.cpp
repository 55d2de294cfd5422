#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr int kFewestPeriodBits = 16;
constexpr int kMostPeriodBits = 26;

void generate_from(Gpu& gpu, std::size_t n, std::uint64_t start, int period_bits) {
  const auto signal = gpu.output<std::uint32_t>("signal", n);
  Args args{signal, n, start, std::uint64_t{1} << period_bits, {}};
  for (std::uint32_t& step : args.steps)
    step = gpu.draw<std::uint32_t>(1, static_cast<std::uint32_t>(args.period - 1));

  gpu.solve(args);

  // Advances each phase from the start of a row, as an oscillator does. There is no tolerance.
  constexpr std::size_t kRow = 128;
  EXPECT_THAT(signal, MatchesRows(kRow,
                                  [&](std::size_t row, std::span<std::uint32_t> expected) {
                                    std::array<std::uint32_t, kTones> phases{};
                                    for (std::size_t t = 0; t < kTones; ++t) {
                                      phases[t] = static_cast<std::uint32_t>(
                                          args.steps[t] * (start + (row * kRow)) % args.period);
                                    }
                                    const auto period = static_cast<std::uint32_t>(args.period);
                                    for (std::uint32_t& sum : expected) {
                                      sum = std::accumulate(phases.begin(), phases.end(), 0U);
                                      for (std::size_t t = 0; t < kTones; ++t) {
                                        const std::uint32_t next = phases[t] + args.steps[t];
                                        phases[t] = next < period ? next : next - period;
                                      }
                                    }
                                  }))
      << "with a period of " << args.period;
}

/// The signal crosses a multiple of 2^32, where a time in 32 bits overflows.
void generate(Gpu& gpu, std::size_t n, int period_bits) {
  const std::uint64_t wrap = gpu.draw<std::uint64_t>(1, 31) << 32;
  generate_from(gpu, n, wrap - gpu.draw<std::uint64_t>(0, n), period_bits);
}

using IntegerMath = SizedLessonTest<>;
TEST_P(IntegerMath, MatchesReference) {
  generate(gpu, GetParam(), gpu.draw(kFewestPeriodBits, kMostPeriodBits));
}
INSTANTIATE_TEST_SUITE_P(Sizes, IntegerMath, testing::ValuesIn(edge_sizes()));

using Extremes = LessonTest;
TEST_F(Extremes, EveryPeriod) {
  for (int bits = kFewestPeriodBits; bits <= kMostPeriodBits; ++bits) generate(gpu, 100, bits);
}
TEST_F(Extremes, EarliestStart) { generate_from(gpu, 300, 0, kMostPeriodBits); }
TEST_F(Extremes, LatestStart) {
  generate_from(gpu, 300, (std::uint64_t{1} << 37) - 1, kMostPeriodBits);
}
TEST_F(Extremes, SeveralPeriodsLong) { generate(gpu, 600'001, kFewestPeriodBits); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = sizeof(std::uint32_t);
  // The period is longer than the signal, so no sample can be copied from an earlier one.
  return {.problem = [](Gpu& gpu, std::size_t n) { generate(gpu, n, kMostPeriodBits); },
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 262144),
          .bytes_per_item = kBytes,
          .arithmetic = {"int32", kTones},
          .largest = 1 << 25};
}
