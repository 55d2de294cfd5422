#include <algorithm>
#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr int kLongestSide = 4096;
constexpr int kTimedWidth = 1918;
constexpr std::size_t kRepairSide = (2 * kRepairRadius) + 1;

// The picture is at most 1. A few roundings and __powf err by under 2e-6 together, and sums of 49
// terms in single precision by at most 6e-6. One level of the sensor is worth 4e-4 or more.
constexpr double kTolerance = 2e-5;

struct Frame {
  int width = 0;
  int height = 0;
  int defect_limit = 400;
  int darkest = 0;
  int brightest = kWhite;

  [[nodiscard]] std::size_t index_of(int x, int y) const {
    return static_cast<std::size_t>((std::clamp(y, 0, height - 1) * width) +
                                    std::clamp(x, 0, width - 1));
  }
};

int repaired_at(const Frame& frame, const Input<int>& raw, int x, int y) {
  std::array<int, kRepairSide * kRepairSide> window{};
  std::size_t count = 0;
  for (int dy = -kRepairRadius; dy <= kRepairRadius; ++dy) {
    for (int dx = -kRepairRadius; dx <= kRepairRadius; ++dx) {
      window.at(count++) = raw[frame.index_of(x + dx, y + dy)];
    }
  }
  constexpr std::size_t kMiddle = window.size() / 2;
  const int own = window[kMiddle];
  std::ranges::nth_element(window, window.begin() + kMiddle);
  return std::abs(own - window[kMiddle]) > frame.defect_limit ? window[kMiddle] : own;
}

void process(Gpu& gpu, const Frame& frame) {
  const auto width = static_cast<std::size_t>(frame.width);
  const std::size_t pixels = width * static_cast<std::size_t>(frame.height);
  std::vector<int> likeness(kDifferences);
  for (int& weight : likeness) weight = gpu.draw(1, 255);

  const auto raw = gpu.input("raw", uniform(pixels, frame.darkest, frame.brightest));
  const auto by_difference = gpu.input("by_difference", likeness);
  const auto repaired = gpu.output<int>("repaired", pixels);
  const auto picture = gpu.output<float>("picture", pixels);
  const auto scratch = gpu.output<float>("scratch", pixels);
  Args args{.raw = raw,
            .by_difference = by_difference,
            .repaired = repaired,
            .picture = picture,
            .scratch = scratch,
            .width = frame.width,
            .height = frame.height,
            .defect_limit = frame.defect_limit,
            .shading = gpu.draw(0.0F, 1.0F),
            .gamma = gpu.draw(1.8F, 2.6F),
            .by_position = {}};
  for (auto& row : args.by_position) {
    for (int& weight : row) weight = gpu.draw(1, 31);
  }

  gpu.solve(args);

  if (pixels == 0) return;
  EXPECT_THAT(repaired, MatchesElements([&](std::size_t i) {
                return repaired_at(frame, raw, static_cast<int>(i % width),
                                   static_cast<int>(i / width));
              }));

  // The later stages start from the result that was just checked, which saves 49 medians a pixel.
  const std::vector<int> levels = repaired.read();
  const auto level_at = [&](int x, int y) {
    return std::clamp(levels[frame.index_of(x, y)], 0, kWhite);
  };
  EXPECT_THAT(picture, MatchesElements([&](std::size_t i) {
                const auto x = static_cast<int>(i % width);
                const auto y = static_cast<int>(i / width);
                const int own = level_at(x, y);
                double sum = 0;
                double weights = 0;
                for (int row = 0; row < kDenoiseSide; ++row) {
                  for (int column = 0; column < kDenoiseSide; ++column) {
                    const int other =
                        level_at(x + column - kDenoiseRadius, y + row - kDenoiseRadius);
                    const auto entry =
                        static_cast<std::size_t>(std::abs(other - own) / kLevelsPerDifference);
                    const double weight = args.by_position[row][column] * likeness[entry];
                    sum += weight * other;
                    weights += weight;
                  }
                }
                const double across = ((x + 0.5) / frame.width) - 0.5;
                const double down = ((y + 0.5) / frame.height) - 0.5;
                const double gain = 1 + (args.shading * ((across * across) + (down * down)));
                const double light = std::min(sum / weights * gain / kWhite, 1.0);
                return Near{std::pow(light, 1.0 / args.gamma), kTolerance};
              }));
}

void process_rows(Gpu& gpu, std::size_t rows) {
  process(gpu, {.width = kTimedWidth, .height = static_cast<int>(rows)});
}

using Shapes = LessonTest;
TEST_F(Shapes, NoColumns) { process(gpu, {.width = 0, .height = 5}); }
TEST_F(Shapes, NoRows) { process(gpu, {.width = 5, .height = 0}); }
TEST_F(Shapes, OnePixel) { process(gpu, {.width = 1, .height = 1}); }
TEST_F(Shapes, SmallerThanAWindow) { process(gpu, {.width = 3, .height = 2}); }
TEST_F(Shapes, OneRow) { process(gpu, {.width = 257, .height = 1}); }
TEST_F(Shapes, OneColumn) { process(gpu, {.width = 1, .height = 35}); }
TEST_F(Shapes, Even) { process(gpu, {.width = 64, .height = 16}); }
TEST_F(Shapes, Odd) { process(gpu, {.width = 131, .height = 37}); }
TEST_F(Shapes, Drawn) { process(gpu, {.width = gpu.draw(33, 100), .height = gpu.draw(9, 40)}); }
TEST_F(Shapes, Large) { process(gpu, {.width = gpu.draw(600, 900), .height = gpu.draw(300, 500)}); }
TEST_F(Shapes, Widest) { process(gpu, {.width = kLongestSide, .height = 67}); }
TEST_F(Shapes, Tallest) { process(gpu, {.width = 67, .height = kLongestSide}); }

using Scenes = LessonTest;
TEST_F(Scenes, AllDefects) { process(gpu, {.width = 33, .height = 17, .defect_limit = 0}); }
TEST_F(Scenes, NoDefects) { process(gpu, {.width = 95, .height = 17, .defect_limit = kWhite}); }
TEST_F(Scenes, Black) { process(gpu, {.width = 31, .height = 7, .brightest = 0}); }
TEST_F(Scenes, Bright) { process(gpu, {.width = 31, .height = 9, .darkest = 1000}); }

// Many values in a window are equal, and many pixels are exactly at the limit.
TEST_F(Scenes, Dark) {
  process(gpu, {.width = 47, .height = 11, .defect_limit = 2, .brightest = 7});
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // A pixel needs so much work that the SMs set the size, and not the memory.
  constexpr std::size_t kRowsPerMultiprocessor = 9;
  constexpr std::size_t kFrameRowBytes = kTimedWidth * sizeof(int);
  // The four frames take at most an eighth of the memory. On the simulator, that lets every launch
  // run to its end, so that each stage has the results of the one before.
  constexpr std::size_t kShareOfMemory = 8;
  constexpr double kMultipliesPerPixel = 2 * kDenoiseSide * kDenoiseSide;
  return {.problem = process_rows,
          .size = std::min((capacity.multiprocessors * kRowsPerMultiprocessor) | 1,
                           capacity.items(kShareOfMemory * 4 * kFrameRowBytes)),
          .bytes_per_item = 3 * kFrameRowBytes,
          .arithmetic = {"int32", kMultipliesPerPixel * kTimedWidth},
          .largest = kLongestSide};
}
