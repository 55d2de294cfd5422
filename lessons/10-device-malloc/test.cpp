#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

/// Eliminates from the bottom up, the opposite way to the kernels.
double peak_of(const Input<float>& pressures, const Input<float>& couplings, const Args& args,
               std::size_t column) {
  const auto layers = static_cast<std::size_t>(args.layers);
  // p[l] = base[l] + share[l] * p[l - 1]
  std::array<double, kMaxLayers + 1> base{};
  std::array<double, kMaxLayers + 1> share{};
  double below = 0;
  for (std::size_t l = layers; l-- > 0;) {
    const double above = l > 0 ? couplings[((l - 1) * args.n) + column] : 0;
    const double diagonal = 1 + above + (below * (1 - share[l + 1]));
    base[l] = (pressures[(l * args.n) + column] + (below * base[l + 1])) / diagonal;
    share[l] = above / diagonal;
    below = above;
  }
  double pressure = 0;
  double peak = 0;
  for (std::size_t l = 0; l < layers; ++l) {
    pressure = base[l] + (share[l] * pressure);
    peak = std::max(peak, pressure);
  }
  return peak;
}

void step_pressures(Gpu& gpu, std::size_t n, int layers) {
  const std::size_t cells = n * static_cast<std::size_t>(layers);
  const auto pressures = gpu.input("pressures", uniform<float>(cells, 100, 400));
  const auto couplings = gpu.input("couplings", uniform<float>(cells - n, 0, 2));
  const auto peak = gpu.output<float>("peak", n);
  const Args args{pressures, couplings, peak, layers, n};

  gpu.solve(args);

  // The matrix is diagonally dominant, so elimination disturbs it by about eight roundings, with
  // approximate division too. Its condition number is at most 1 + 4 * 2.
  EXPECT_THAT(peak, MatchesElements([&](std::size_t column) {
                const double exact = peak_of(pressures, couplings, args, column);
                return Near{exact, 8 * 9 * kFloatRounding * exact};
              }))
      << "with " << layers << " layers";
}

using DeviceMalloc = SizedLessonTest<>;
TEST_P(DeviceMalloc, MatchesReference) { step_pressures(gpu, GetParam(), gpu.draw(2, kMaxLayers)); }
INSTANTIATE_TEST_SUITE_P(Sizes, DeviceMalloc, testing::ValuesIn(edge_sizes(100'000)));

using Layers = LessonTest;
TEST_F(Layers, EveryCount) {
  for (int layers = 1; layers < kMaxLayers; ++layers) step_pressures(gpu, 33, layers);
}
TEST_F(Layers, All) { step_pressures(gpu, 300, kMaxLayers); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // A small problem, because the starter is so slow.
  constexpr std::size_t kBytes = sizeof(float) * 2 * kMaxLayers;
  return {.problem = [](Gpu& gpu, std::size_t n) { step_pressures(gpu, n, kMaxLayers); },
          .size = (capacity.multiprocessors * 1024) - 1,
          .bytes_per_item = kBytes,
          .operations_per_item = 10 * kMaxLayers,
          .largest = 200'000};
}
