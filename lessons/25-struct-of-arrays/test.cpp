#include <algorithm>
#include <array>
#include <limits>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kFields = sizeof(Point) / sizeof(float);
constexpr std::size_t kScratchPerPoint = 16;
constexpr std::size_t kTimedPicks = 32;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A difference is rounded once, and squaring doubles that. The product and two sums of terms that
// are not negative add three more. Sixteen also admit a route through norm3df.
constexpr double kDistanceError = 16 * kFloatRounding;

using Position = std::array<double, 3>;

Position position_of(const Input<float>& points, std::size_t i) {
  return {points[kFields * i], points[(kFields * i) + 1], points[(kFields * i) + 2]};
}

double squared_distance(const Position& a, const Position& b) {
  const Position gap{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return (gap[0] * gap[0]) + (gap[1] * gap[1]) + (gap[2] * gap[2]);
}

double distance_to_nearest(const Position& point, std::span<const Position> picked) {
  double nearest = kInfinity;
  for (const Position& each : picked) nearest = std::min(nearest, squared_distance(point, each));
  return nearest;
}

struct Farthest {
  double distance = -1;
  std::size_t index = 0;
};

/// Element `k` is the point that is farthest from the first `k + 1` picks.
using FarthestPoints = std::array<Farthest, kMostPicks>;

FarthestPoints farthest_points(const Input<float>& points, std::span<const Position> picked) {
  constexpr std::size_t kPiece = std::size_t{1} << 16;
  const std::size_t n = points.size() / kFields;
  std::vector<FarthestPoints> pieces((n + kPiece - 1) / kPiece);
  parallel_for(pieces.size(), [&](std::size_t piece) {
    FarthestPoints found;
    for (std::size_t i = piece * kPiece; i < std::min(n, (piece + 1) * kPiece); ++i) {
      const Position point = position_of(points, i);
      double nearest = kInfinity;
      for (std::size_t k = 0; k < picked.size(); ++k) {
        nearest = std::min(nearest, squared_distance(point, picked[k]));
        if (nearest > found[k].distance) found[k] = {nearest, i};
      }
    }
    pieces[piece] = found;
  });
  FarthestPoints all;
  for (const FarthestPoints& piece : pieces) {
    for (std::size_t k = 0; k < picked.size(); ++k) {
      if (piece[k].distance > all[k].distance) all[k] = piece[k];
    }
  }
  return all;
}

void sample(Gpu& gpu, const Input<float>& points, std::size_t count) {
  const std::size_t n = points.size() / kFields;
  const auto picks = gpu.output<unsigned>("picks", count);
  const auto nearest = gpu.output<float>("nearest", n);
  const auto scratch =
      gpu.output<float>("scratch", ((kScratchPerPoint * n) + 4096) / sizeof(float));

  gpu.solve(Args{points.as<const Point>(), picks, nearest, scratch.as<void>(),
                 static_cast<unsigned>(n), static_cast<int>(count)});

  // Rounding may decide between two points, and all later picks depend on that. So each pick is
  // judged by the kernel's own earlier picks. An index past the end is clamped, and cannot match.
  std::vector<unsigned> chosen = picks.read();
  std::vector<Position> picked;
  for (unsigned& index : chosen) {
    index = std::min(index, static_cast<unsigned>(n - 1));
    picked.push_back(position_of(points, index));
  }

  const auto expect_picks = [&](std::size_t, std::span<unsigned> expected) {
    const FarthestPoints farthest = farthest_points(points, picked);
    expected[0] = 0;
    for (std::size_t k = 1; k < count; ++k) {
      const double distance = distance_to_nearest(picked[k], std::span(picked).first(k));
      const bool is_tie = distance >= (1 - (2 * kDistanceError)) * farthest[k - 1].distance;
      expected[k] = is_tie ? chosen[k] : static_cast<unsigned>(farthest[k - 1].index);
    }
  };
  EXPECT_THAT(picks, MatchesRows(count, expect_picks));
  EXPECT_THAT(nearest, MatchesElements([&](std::size_t i) {
                const double exact = distance_to_nearest(position_of(points, i), picked);
                return Near{exact, kDistanceError * exact};
              }));
}

void sample_cube(Gpu& gpu, std::size_t n, std::size_t count, float low = -1000, float high = 1000) {
  sample(gpu, gpu.input("points", uniform<float>(kFields * n, low, high)), count);
}

std::vector<std::size_t> sizes() {
  std::vector<std::size_t> all = edge_sizes(1 << 20);
  std::erase(all, 0);
  all.insert(all.end(), {2, 2050});
  return all;
}

using StructOfArrays = SizedLessonTest<>;
TEST_P(StructOfArrays, MatchesReference) {
  sample_cube(gpu, GetParam(), gpu.draw<std::size_t>(3, 6));
}
INSTANTIATE_TEST_SUITE_P(Sizes, StructOfArrays, testing::ValuesIn(sizes()));

using Picks = LessonTest;
TEST_F(Picks, One) { sample_cube(gpu, 777, 1); }
TEST_F(Picks, Two) { sample_cube(gpu, 778, 2); }
TEST_F(Picks, AsTimed) { sample_cube(gpu, 1299, kTimedPicks); }
TEST_F(Picks, MoreThanPoints) { sample_cube(gpu, 59, kMostPicks); }
TEST_F(Picks, Most) { sample_cube(gpu, 100'003, kMostPicks); }

using Clouds = LessonTest;
// Zeros that pad an array would be the farthest points here.
TEST_F(Clouds, FarFromTheOrigin) { sample_cube(gpu, 1001, 5, 990, 1000); }
TEST_F(Clouds, AllInOnePlace) { sample_cube(gpu, 300, 3, 7, 7); }

/// A random point is rarely picked. These lie far out, at indices that a search could miss.
void sample_with_outliers(Gpu& gpu, std::size_t n) {
  const std::vector<std::size_t> outliers{n - 1, n - 2, n - 3, n - 4, 1, 31, 255, 1023, 2047, 2048};
  std::vector<float> fields(kFields * n);
  for (float& field : fields) field = gpu.draw<float>(-1, 1);
  for (std::size_t k = 0; k < outliers.size(); ++k) {
    fields[(kFields * outliers[k]) + (k % 3)] = 1000 - (90 * static_cast<float>(k));
  }
  sample(gpu, gpu.input("points", fields), outliers.size() + 1);
}

TEST_F(Clouds, Outliers) { sample_with_outliers(gpu, 2303); }
TEST_F(Clouds, OutliersAmongMany) { sample_with_outliers(gpu, 70'003); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // This counts one sector of each record and one result. It leaves out the later sweeps, since a
  // right kernel may keep its points on the chip, or skip those that cannot be picked.
  constexpr std::size_t kFewestBytes = 32 + sizeof(float);
  return {.problem = [](Gpu& gpu, std::size_t n) { sample_cube(gpu, n, kTimedPicks); },
          .size = capacity.items(sizeof(Point) + sizeof(float) + kScratchPerPoint),
          .bytes_per_item = kFewestBytes,
          .largest = 1 << 23};
}
