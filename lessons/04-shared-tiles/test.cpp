#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

void turn_corner(Gpu& gpu, std::size_t pulses, std::size_t bins) {
  const auto by_pulse = gpu.input("by_pulse", uniform<float>(pulses * bins, -1, 1));
  const auto by_bin = gpu.output<float>("by_bin", pulses * bins);

  gpu.solve(Args{by_pulse, by_bin, static_cast<unsigned>(pulses), static_cast<unsigned>(bins)});

  // Values are only moved, so there is no tolerance.
  EXPECT_THAT(by_bin, MatchesElements([&](std::size_t i) {
                return Near{by_pulse[((i % pulses) * bins) + (i / pulses)], 0};
              }));
}

using PulsesAndBins = std::pair<std::size_t, std::size_t>;

std::vector<PulsesAndBins> shapes() {
  std::vector<PulsesAndBins> all{{0, 5},     {64, 128},  {68, 132},
                                 {32768, 3}, {3, 32768}, {1500, 1204}};
  const std::vector<std::size_t> sides = edge_sizes(1100);
  for (std::size_t i = 0; i < sides.size(); ++i)
    all.emplace_back(sides[(i + 1) % sides.size()], sides[i]);
  return all;
}

using SharedTiles = SizedLessonTest<PulsesAndBins>;
TEST_P(SharedTiles, MatchesReference) { turn_corner(gpu, GetParam().first, GetParam().second); }
INSTANTIATE_TEST_SUITE_P(Shapes, SharedTiles, testing::ValuesIn(shapes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is 32 bins, so that rows start on cache lines, as a radar's do.
  // The matrix is about square. Its rows are an odd number of lines, which spreads them over L2.
  const auto side = static_cast<std::size_t>(std::sqrt(capacity.items(2 * sizeof(float))));
  const std::size_t pulses = 32 * ((side / 32) | 1);
  const std::size_t bytes = 32 * pulses * 2 * sizeof(float);
  return {.problem = [pulses](Gpu& gpu, std::size_t size) { turn_corner(gpu, pulses, 32 * size); },
          .size = capacity.items(bytes),
          .bytes_per_item = static_cast<double>(bytes),
          .largest = std::min<std::size_t>((1 << 26) / pulses, 32768) / 32,
          .in_cache = true};
}
