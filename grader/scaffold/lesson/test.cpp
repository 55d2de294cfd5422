#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void amplify(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<float>(n, -1, 1));
  const auto louder = gpu.output<float>("louder", n);
  const auto gain = gpu.draw<float>(2, 8);

  gpu.solve(Args{samples, louder, gain, n});

  // The product rounds once.
  EXPECT_THAT(louder, MatchesElements([&](std::size_t i) {
                const double exact = double{gain} * samples[i];
                return Near{exact, kFloatRounding * std::abs(exact)};
              }));
}

using Amplifier = SizedLessonTest<>;
TEST_P(Amplifier, MatchesReference) { amplify(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Amplifier, testing::ValuesIn(edge_sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 2 * sizeof(float);
  return {.problem = amplify,
          .size = capacity.items(kBytes),
          .bytes_per_item = kBytes,
          .operations_per_item = 1};
}
