#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kMostCandidates = std::size_t{1} << 18;
constexpr std::size_t kLongestRecording = std::size_t{1} << 20;
constexpr std::size_t kTimedRecording = std::size_t{1} << 18;  // 1 MiB fits in any card's L2.

void fill_energies(const std::array<double, kWindow>& window,
                   const std::array<double, kTaps>& filter, std::span<Near> expected) {
  // No sample is larger than 1. So in any order, a filtered value is off by at most kTaps roundings
  // of the sum of the taps' sizes. Squaring and adding cost kBinLength roundings of the energy.
  double doubt = 0;
  for (const double tap : filter) doubt += kTaps * kFloatRounding * std::abs(tap);

  for (std::size_t bin = 0; bin < kBins; ++bin) {
    std::array<double, kBinLength> filtered{};
    for (std::size_t t = 0; t < kTaps; ++t) {
      for (std::size_t i = 0; i < kBinLength; ++i) {
        filtered[i] += filter[t] * window[(bin * kBinLength) + i + t];
      }
    }
    Near energy;
    for (const double value : filtered) {
      energy.value += value * value;
      energy.tolerance += ((2 * std::abs(value)) + doubt) * doubt;
    }
    expected[bin] = {energy.value, energy.tolerance + (kBinLength * kFloatRounding * energy.value)};
  }
}

void search(Gpu& gpu, std::size_t n, std::size_t length) {
  const auto last_frame = static_cast<int>((length - kWindow) / kFrame);
  const auto samples = gpu.input("samples", uniform<float>(length, -1, 1));
  const auto frames = gpu.input("frames", uniform<int>(n, 0, last_frame));
  const auto taps = gpu.input("taps", uniform<float>(n * kTaps, -1, 1));
  const auto energies = gpu.output<float>("energies", n * kBins);

  gpu.solve(Args{samples, frames, taps, energies, static_cast<int>(length), static_cast<int>(n)});

  EXPECT_THAT(energies, MatchesRows(std::size_t{kBins}, [&](std::size_t j, auto expected) {
                const std::size_t start = kFrame * static_cast<std::size_t>(frames[j]);
                std::array<double, kWindow> window{};
                for (std::size_t i = 0; i < kWindow; ++i) window[i] = samples[start + i];
                std::array<double, kTaps> filter{};
                for (std::size_t t = 0; t < kTaps; ++t) filter[t] = taps[(j * kTaps) + t];
                fill_energies(window, filter, expected);
              }));
}

using CandidatesAndLength = std::pair<std::size_t, std::size_t>;

std::vector<CandidatesAndLength> sizes() {
  return {{0, kWindow},
          {1, kWindow},
          {3, kWindow + kFrame},
          {7, 5001},
          {33, kWindow + (3 * kFrame)},
          {edge_sizes(100).back(), edge_sizes(30'000).back()},
          // Several candidates for each SM of a large card, within the sanitizers' limit.
          {373, 4000},
          // The rest are too large for the simulator.
          {131, kLongestRecording},
          {1025, kLongestRecording},
          {edge_sizes(12'000).back(), edge_sizes(kLongestRecording).back()}};
}

using AsyncCopies = SizedLessonTest<CandidatesAndLength>;
TEST_P(AsyncCopies, MatchesReference) { search(gpu, GetParam().first, GetParam().second); }
INSTANTIATE_TEST_SUITE_P(Sizes, AsyncCopies, testing::ValuesIn(sizes()));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The windows come from L2, so slow DRAM does not hide the fault.
  constexpr double kMultiplyAdds = kOutputs * (kTaps + 1);
  return {.problem = [](Gpu& gpu, std::size_t n) { search(gpu, n, kTimedRecording); },
          .size = (256 * capacity.multiprocessors) - 1,
          .bytes_per_item = sizeof(int) + ((kTaps + kBins) * sizeof(float)),
          .operations_per_item = 2 * kMultiplyAdds,
          .arithmetic = {.instructions_per_item = kMultiplyAdds},
          .largest = kMostCandidates};
}
