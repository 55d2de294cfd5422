#include <numbers>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

struct Scan {
  std::size_t slices;
  std::size_t views;
  std::size_t channels;
  std::size_t side;

  friend std::ostream& operator<<(std::ostream& out, const Scan& scan) {
    return out << scan.slices << " slices of side " << scan.side << ", from " << scan.views
               << " views of " << scan.channels << " channels";
  }
};

constexpr Scan kTimed{.slices = 1, .views = 256, .channels = 256, .side = 112};

/// One filtered view, with a zero before its first channel and after its last.
struct Projection {
  std::vector<double> values;
  double error = 0;    ///< Of any one value.
  double largest = 0;  ///< The largest magnitude.

  [[nodiscard]] double at(double position) const {
    const double place = position + 1;
    if (place <= 0 || place >= static_cast<double>(values.size() - 1)) return 0;
    const auto left = static_cast<std::size_t>(place);
    return values[left] + ((place - static_cast<double>(left)) * (values[left + 1] - values[left]));
  }
};

Projection filter(const std::vector<double>& attenuation, const std::vector<double>& taps) {
  const std::size_t channels = attenuation.size();
  Projection result{std::vector<double>(channels + 2)};
  double magnitudes = 0;
  for (std::size_t j = 0; j < channels; ++j) {
    const double value = attenuation[j];
    for (std::size_t c = 0; c < channels; ++c) {
      result.values[c + 1] += value * taps[c + channels - 1 - j];
    }
    magnitudes += value + 1;
  }
  for (const double value : result.values)
    result.largest = std::max(result.largest, std::abs(value));
  // No tap is over 1. __logf is off by up to 8 roundings of (its value + 1), and a running sum of
  // n terms is typically off by sqrt(n) / 4 roundings of their magnitudes.
  result.error = (8 + std::sqrt(channels)) * kFloatRounding * magnitudes;
  return result;
}

void back_project(const std::vector<Projection>& projections, const std::vector<Pose>& poses,
                  const Scan& scan, double pitch, std::span<Near> image) {
  const double middle = static_cast<double>(scan.side - 1) / 2;
  // A position is off by a few roundings of its terms, and the slope is at most twice the largest
  // value. The second term is for the sum over views.
  const double reach = (2 * middle * pitch) + static_cast<double>(scan.channels);
  const double share = ((8 * reach) + 8 + std::sqrt(scan.views)) * kFloatRounding;
  double tolerance = 0;
  for (std::size_t v = 0; v < scan.views; ++v) {
    tolerance += poses[v].weight * (projections[v].error + (share * projections[v].largest));
  }

  parallel_for(scan.side, [&](std::size_t row) {
    const std::span<Near> pixels = image.subspan(row * scan.side, scan.side);
    std::ranges::fill(pixels, Near{0, tolerance});
    const double y = (static_cast<double>(row) - middle) * pitch;
    for (std::size_t v = 0; v < scan.views; ++v) {
      const double cosine = std::cos(double{poses[v].angle});
      const double on_axis = (y * std::sin(double{poses[v].angle})) + poses[v].centre;
      for (std::size_t column = 0; column < scan.side; ++column) {
        const double x = (static_cast<double>(column) - middle) * pitch;
        pixels[column].value += poses[v].weight * projections[v].at((x * cosine) + on_axis);
      }
    }
  });
}

void reconstruct(Gpu& gpu, const Scan& scan, const std::vector<Pose>& poses, float pitch) {
  const std::size_t samples = scan.slices * scan.views * scan.channels;
  const auto transmitted = gpu.input("transmitted", uniform<float>(samples, 0.01F, 1));
  const auto taps = gpu.input("taps", uniform<float>((2 * scan.channels) - 1, -1, 1));
  const auto device_poses = gpu.input("poses", poses);
  const auto geometry = gpu.output<float>("geometry", 4 * scan.views);
  const auto attenuation = gpu.output<float>("attenuation", samples);
  const auto filtered = gpu.output<float>("filtered", samples);
  const auto images = gpu.output<float>("images", scan.slices * scan.side * scan.side);

  gpu.solve(Args{transmitted, taps, device_poses, geometry.as<float4>(), attenuation, filtered,
                 images, static_cast<int>(scan.slices), static_cast<int>(scan.views),
                 static_cast<int>(scan.channels), static_cast<int>(scan.side), pitch});

  const auto reference = [&](std::size_t slice, std::span<Near> image) {
    std::vector<double> all_taps(taps.size());
    for (std::size_t i = 0; i < taps.size(); ++i) all_taps[i] = taps[i];
    std::vector<Projection> projections(scan.views);
    parallel_for(scan.views, [&](std::size_t v) {
      std::vector<double> row(scan.channels);
      const std::size_t start = ((slice * scan.views) + v) * scan.channels;
      for (std::size_t c = 0; c < row.size(); ++c)
        row[c] = -std::log(double{transmitted[start + c]});
      projections[v] = filter(row, all_taps);
    });
    back_project(projections, poses, scan, pitch, image);
  };
  EXPECT_THAT(images, MatchesRows(scan.side * scan.side, reference));
}

/// Any poses that the contract allows, so many rays are at the detector's edges or miss it.
void reconstruct_any(Gpu& gpu, const Scan& scan) {
  std::vector<Pose> poses(scan.views);
  for (Pose& pose : poses) {
    pose = {gpu.draw<float>(-7, 7), gpu.draw<float>(0, static_cast<float>(scan.channels)),
            gpu.draw<float>(0, 1)};
  }
  reconstruct(gpu, scan, poses, gpu.draw<float>(0.25F, 2));
}

/// Half a turn, with the axis near the middle of the detector.
void reconstruct_preview(Gpu& gpu, std::size_t slices) {
  Scan scan = kTimed;
  scan.slices = slices;
  const float step = std::numbers::pi_v<float> / static_cast<float>(scan.views);
  std::vector<Pose> poses(scan.views);
  for (std::size_t v = 0; v < scan.views; ++v) {
    poses[v] = {(static_cast<float>(v) + gpu.draw<float>(0, 1)) * step,
                (static_cast<float>(scan.channels) / 2) + gpu.draw<float>(-2, 2),
                step * gpu.draw<float>(0.9F, 1.1F)};
  }
  reconstruct(gpu, scan, poses, gpu.draw<float>(1.5F, 1.55F));
}

using Scans = SizedLessonTest<Scan>;
TEST_P(Scans, MatchesReference) { reconstruct_any(gpu, GetParam()); }
// The sanitizers are slow on long rows and many blocks, so those shapes take over 256 KiB.
INSTANTIATE_TEST_SUITE_P(Shapes, Scans,
                         testing::Values(Scan{0, 8, 4, 1}, Scan{1, 8, 4, 1}, Scan{1, 8, 12, 7},
                                         Scan{1, 16, 36, 33}, Scan{5, 8, 20, 17},
                                         Scan{1, 8, 132, 16}, Scan{1, 264, 8, 3},
                                         Scan{9, 16, 260, 9}, Scan{1, kMostViews, 12, 3},
                                         Scan{1, 8, kMostChannels, 201}, Scan{256, 8, 12, 2},
                                         Scan{3, 8, 724, kMostSide}, Scan{3, 360, 368, 255},
                                         Scan{2, kMostViews, 260, 50}));

using Drawn = LessonTest;
TEST_F(Drawn, SmallScan) {
  reconstruct_any(gpu, {gpu.draw<std::size_t>(1, 5), 8 * gpu.draw<std::size_t>(1, 3),
                        4 * gpu.draw<std::size_t>(1, 12), gpu.draw<std::size_t>(1, 24)});
}
TEST_F(Drawn, LargeScan) {
  reconstruct_any(gpu, {gpu.draw<std::size_t>(5, 9), 8 * gpu.draw<std::size_t>(20, 50),
                        4 * gpu.draw<std::size_t>(64, 128), gpu.draw<std::size_t>(100, 200)});
}

TEST(Facts, AnImpulseGivesTheTaps) {
  const Projection result = filter({0, 1, 0}, {1, 2, 3, 4, 5});
  EXPECT_THAT(result.values, testing::ElementsAre(0, 2, 3, 4, 0));
  EXPECT_EQ(result.at(-0.5), 1);
  EXPECT_EQ(result.at(2.75), 1);
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a slice. The least work is a multiply-add for each pixel in each view: the filter
  // is left out, since a Fourier transform would need far fewer.
  constexpr std::size_t kSamples = kTimed.views * kTimed.channels;
  constexpr std::size_t kPixels = kTimed.side * kTimed.side;
  constexpr std::size_t kWithScratch = sizeof(float) * ((3 * kSamples) + kPixels);
  constexpr std::size_t kMostSlices = 256;
  return {.problem = reconstruct_preview,
          .size = std::min({capacity.items(kWithScratch), ((capacity.multiprocessors - 1) / 2) | 1,
                            kMostSlices}),
          .bytes_per_item = sizeof(float) * (kSamples + kPixels),
          .operations_per_item = 2 * kTimed.views * kPixels,
          .arithmetic = {"fp32", kTimed.views * kPixels},
          .largest = kMostSlices};
}
