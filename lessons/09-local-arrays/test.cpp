#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kRow = 8;  // Columns that the reference works on side by side, for speed.

void expect_depths(const Input<float>& water, const Args& args, std::size_t first,
                   std::span<Near> expected) {
  const auto layers = static_cast<std::size_t>(args.layers);
  std::array<std::array<double, kRow>, kMaxLayers> s{};
  for (std::size_t l = 0; l < layers; ++l) {
    for (std::size_t c = 0; c < expected.size(); ++c) s[l][c] = water[(l * args.n) + first + c];
  }
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t l = 0; l + 1 < layers; ++l) {
      for (std::size_t c = 0; c < kRow; ++c) {
        const double flow = args.rate * s[l][c] * (1 - s[l + 1][c]);
        s[l][c] -= flow;
        s[l + 1][c] += flow;
      }
    }
  }
  // An exchange errs by at most two roundings of the water, and later exchanges move that error
  // without enlarging it. At worst all of it reaches the deepest layer.
  const double tolerance = 2 * kFloatRounding * kSweeps * args.layers * args.layers;
  for (std::size_t c = 0; c < expected.size(); ++c) {
    expected[c] = {0, tolerance};
    for (std::size_t l = 0; l < layers; ++l)
      expected[c].value += static_cast<double>(l + 1) * s[l][c];
  }
}

void segregate(Gpu& gpu, std::size_t n, int layers) {
  const auto water = gpu.input("water", uniform<float>(n * static_cast<std::size_t>(layers), 0, 1));
  const auto depth = gpu.output<float>("depth", n);
  const Args args{water, depth, gpu.draw<float>(0.05F, 0.25F), layers, n};

  gpu.solve(args);

  EXPECT_THAT(depth, MatchesRows(kRow,
                                 [&](std::size_t row, std::span<Near> expected) {
                                   expect_depths(water, args, row * kRow, expected);
                                 }))
      << "with " << layers << " layers";
}

using LocalArrays = SizedLessonTest<>;
TEST_P(LocalArrays, MatchesReference) { segregate(gpu, GetParam(), gpu.draw(2, kMaxLayers)); }
INSTANTIATE_TEST_SUITE_P(Sizes, LocalArrays, testing::ValuesIn(edge_sizes(100'000)));

using Layers = LessonTest;
TEST_F(Layers, EveryCount) {
  for (int layers = 1; layers < kMaxLayers; ++layers) segregate(gpu, 33, layers);
}
TEST_F(Layers, All) { segregate(gpu, 300, kMaxLayers); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = (kMaxLayers + 1) * sizeof(float);
  constexpr int kExchanges = kSweeps * (kMaxLayers - 1);
  return {.problem = [](Gpu& gpu, std::size_t n) { segregate(gpu, n, kMaxLayers); },
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 16384),
          .bytes_per_item = kBytes,
          .operations_per_item = (5 * kExchanges) + (2 * kMaxLayers),
          .arithmetic = {"fp32", (3 * kExchanges) + kMaxLayers},
          .largest = 3'000'000};
}
