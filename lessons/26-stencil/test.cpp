#include <algorithm>
#include <array>
#include <ostream>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kLongestSide = 16384;
constexpr std::size_t kTimedWidth = 128;
constexpr std::size_t kTimedDepth = 32;

struct Shape {
  std::size_t nx, ny, nz;

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << shape.nx << " x " << shape.ny << " x " << shape.nz;
  }
};

std::size_t off_centre(std::size_t offset) { return offset == 1 ? 0 : 1; }

void apply_stencil(Gpu& gpu, const Shape& shape) {
  const std::size_t row = shape.nx + 4;
  const std::size_t plane = row * (shape.ny + 2);
  const auto in = gpu.input("in", uniform<float>(plane * (shape.nz + 2), -1, 1));
  const auto out = gpu.output<float>("out", shape.nx * shape.ny * shape.nz);
  // No weight is near 0, so a missing neighbour shows.
  std::array<float, 4> weights{};
  for (float& weight : weights) {
    weight = gpu.draw<float>(0.1F, 1);
    if (gpu.draw<int>(0, 1) == 0) weight = -weight;
  }

  gpu.solve(Args{in, out, weights, static_cast<int>(shape.nx), static_cast<int>(shape.ny),
                 static_cast<int>(shape.nz)});

  // In any order, a term passes through at most 27 roundings, and no partial sum is larger than the
  // sum of the weights' sizes. The rest is for kernels that add and subtract shared sums.
  const double largest_sum = std::abs(weights[0]) + (6 * std::abs(weights[1])) +
                             (12 * std::abs(weights[2])) + (8 * std::abs(weights[3]));
  const double tolerance = 64 * kFloatRounding * largest_sum;

  const auto expect_row = [&](std::size_t index, std::span<Near> expected) {
    const std::size_t corner = ((index / shape.ny) * plane) + ((index % shape.ny) * row);
    std::ranges::fill(expected, Near{0, tolerance});
    std::vector<double> cells(shape.nx + 2);
    for (std::size_t line = 0; line < 9; ++line) {
      const std::size_t j = line % 3;
      const std::size_t k = line / 3;
      for (std::size_t x = 0; x < cells.size(); ++x)
        cells[x] = in[corner + (k * plane) + (j * row) + x];
      for (std::size_t i = 0; i < 3; ++i) {
        const double weight = weights[off_centre(i) + off_centre(j) + off_centre(k)];
        for (std::size_t x = 0; x < shape.nx; ++x) expected[x].value += weight * cells[x + i];
      }
    }
  };
  EXPECT_THAT(out, MatchesRows(shape.nx, expect_row)) << "in a grid of " << shape;
}

std::vector<Shape> shapes() {
  return {// Small, and on either side of the usual tiles.
          {4, 1, 1},
          {4, 2, 2},
          {8, 3, 3},
          {28, 7, 7},
          {32, 8, 8},
          {36, 9, 9},
          {68, 17, 17},
          {124, 5, 4},
          {132, 10, 11},
          {kTimedWidth, 3, kTimedDepth},
          // Several tiles along one side.
          {1028, 2, 3},
          {8, 131, 2},
          {12, 3, 131},
          // Several tiles along every side.
          {260, 67, 70},
          {516, 130, 33},
          // The longest sides.
          {kLongestSide, 3, 5},
          {12, kLongestSide, 7},
          {12, 7, kLongestSide}};
}

using Stencil = SizedLessonTest<Shape>;
TEST_P(Stencil, MatchesReference) { apply_stencil(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Shapes, Stencil, testing::ValuesIn(shapes()));

void apply_to_drawn_shape(Gpu& gpu, std::size_t shortest, std::size_t longest) {
  const auto side = [&] { return gpu.draw<std::size_t>(shortest, longest); };
  apply_stencil(gpu, {4 * side(), side(), side()});
}

using Drawn = LessonTest;
TEST_F(Drawn, Small) { apply_to_drawn_shape(gpu, 1, 16); }
TEST_F(Drawn, Medium) { apply_to_drawn_shape(gpu, 17, 28); }
TEST_F(Drawn, Large) { apply_to_drawn_shape(gpu, 40, 100); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is one value of y. The ghost cells are read too.
  constexpr std::size_t kCells = kTimedWidth * kTimedDepth;
  constexpr std::size_t kBytes = (((kTimedWidth + 4) * (kTimedDepth + 2)) + kCells) * sizeof(float);
  return {.problem = [](Gpu& gpu,
                        std::size_t ny) { apply_stencil(gpu, {kTimedWidth, ny, kTimedDepth}); },
          // Two more rows hold ghost cells.
          .size = capacity.items(kBytes) - 2,
          .bytes_per_item = kBytes,
          .largest = kLongestSide,
          .in_cache = true};
}
