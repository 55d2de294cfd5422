#include <algorithm>
#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kMostPoints = 1 << 17;
constexpr std::size_t kGroup = 64;  // Planes that the reference scores side by side, for speed.

using Vector = std::array<double, 4>;

std::vector<Vector> vectors_of(const Input<float>& input, std::size_t first, std::size_t count) {
  std::vector<Vector> vectors(count);
  for (std::size_t i = 0; i < 4 * count; ++i) vectors[i / 4][i % 4] = input[(4 * first) + i];
  return vectors;
}

void expect_group(std::span<const Vector> points, std::span<const Vector> planes,
                  std::span<Near> expected) {
  std::array<std::array<double, kGroup>, 4> by_axis{};
  for (std::size_t k = 0; k < 4 * kGroup; ++k) by_axis[k % 4][k / 4] = planes[k / 4][k % 4];
  std::array<double, kGroup> sums{};
  for (const Vector point : points) {
    for (std::size_t k = 0; k < kGroup; ++k) {
      sums[k] += std::abs((by_axis[0][k] * point[0]) + (by_axis[1][k] * point[1]) +
                          (by_axis[2][k] * point[2]) + by_axis[3][k]);
    }
  }
  // A term has at most six roundings, of values up to 4. The sum's own roundings go either way: in
  // the worst order, one term after another, their standard deviation is under sqrt(n) / 3
  // roundings of the total. This allows twelve times that. But a plane with a very short normal has
  // nearly equal terms, whose n roundings may all go the same way.
  const auto n = static_cast<double>(points.size());
  for (std::size_t k = 0; k < kGroup; ++k) {
    const bool is_short = std::hypot(planes[k][0], planes[k][1], planes[k][2]) < 0.05;
    const double roundings = is_short ? n : 4 * std::sqrt(n);
    expected[k] = {sums[k], kFloatRounding * ((6 * 4 * n) + (roundings * sums[k]))};
  }
}

void score_planes(Gpu& gpu, std::size_t frames, std::size_t n) {
  const auto points = gpu.input("points", uniform<float>(4 * frames * n, -1, 1));
  const auto planes = gpu.input("planes", uniform<float>(4 * frames * kPlanes, -1, 1));
  const auto costs = gpu.output<float>("costs", frames * kPlanes);

  gpu.solve(Args{points.as<const float4>(), planes.as<const float4>(), costs,
                 static_cast<int>(frames), static_cast<int>(n)});

  const auto expect_frame = [&](std::size_t frame, std::span<Near> expected) {
    const std::vector<Vector> own_points = vectors_of(points, frame * n, n);
    const auto score_group = [&](std::size_t group) {
      expect_group(own_points, vectors_of(planes, (frame * kPlanes) + (group * kGroup), kGroup),
                   expected.subspan(group * kGroup, kGroup));
    };
    // While timing, frames are checked one at a time, so a long one is spread over the cores.
    parallel_for(kPlanes / kGroup, score_group, n > 10'000 ? usable_cores() : 1);
  };
  EXPECT_THAT(costs, MatchesRows(std::size_t{kPlanes}, expect_frame))
      << "with " << frames << " frames of " << n << " points";
}

using TailEffect = SizedLessonTest<>;
TEST_P(TailEffect, MatchesReference) { score_planes(gpu, GetParam() > 2000 ? 1 : 2, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, TailEffect, testing::Values(0, 1, 15, 33, 257, 1025, 4099, 8209));

using Frames = LessonTest;
TEST_F(Frames, None) { score_planes(gpu, 0, 100); }
TEST_F(Frames, Several) {
  score_planes(gpu, gpu.draw<std::size_t>(5, 9), gpu.draw<std::size_t>(300, 700));
}
// An equal share of the points then covers several frames.
TEST_F(Frames, Short) { score_planes(gpu, 19, gpu.draw<std::size_t>(2, 40)); }
TEST_F(Frames, ManyOfOnePoint) { score_planes(gpu, 70, 1); }
TEST_F(Frames, Most) { score_planes(gpu, 1024, gpu.draw<std::size_t>(100, 300)); }
// The tolerance is still below one point's term, so a point that is lost between blocks shows.
TEST_F(Frames, SeveralWaves) {
  score_planes(gpu, gpu.draw<std::size_t>(200, 300), gpu.draw<std::size_t>(1000, 2000));
}
TEST_F(Frames, Long) { score_planes(gpu, 11, gpu.draw<std::size_t>(12'500, 16'000)); }
TEST_F(Frames, Longest) { score_planes(gpu, 3, kMostPoints); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // Two frames more than one wave can hold, on any card. An item is one point of every frame.
  const std::size_t frames = capacity.multiprocessors + 2;
  const auto pairs = static_cast<double>(frames * kPlanes);
  // A frame's planes and costs take the room of 640 points.
  const std::size_t fits = capacity.items(frames * sizeof(float4)) - 640;
  return {.problem = [frames](Gpu& gpu, std::size_t n) { score_planes(gpu, frames, n); },
          .size = std::min<std::size_t>(fits, 49'151),
          .bytes_per_item = static_cast<double>(frames * sizeof(float4)),
          .operations_per_item = 7 * pairs,
          .arithmetic = {"fp32", 4 * pairs},
          .largest = std::min(kMostPoints, (std::size_t{1} << 25) / frames)};
}
