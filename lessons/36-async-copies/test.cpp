#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kMostCandidates = std::size_t{1} << 18;
constexpr std::size_t kLongestRecording = std::size_t{1} << 20;
constexpr std::size_t kTimedRecording = std::size_t{1} << 18;  // 1 MiB fits in any card's L2.

void fill_energies(const std::array<double, kWindow>& window,
                   const std::array<double, kFilters>& decays, std::span<Near> expected) {
  // No sample is larger than 1, so no level is larger than the sum of its decay's powers. A step
  // rounds twice at most, and later steps only shrink that error. Squaring and adding cost kFilters
  // roundings of the energy.
  std::array<double, kFilters> doubts{};
  for (std::size_t k = 0; k < kFilters; ++k) {
    double largest = 0;
    for (std::size_t i = 0; i < kBinLength; ++i) largest = (decays[k] * largest) + 1;
    doubts[k] = 2 * kBinLength * kFloatRounding * largest;
  }

  for (std::size_t bin = 0; bin < kBins; ++bin) {
    std::array<double, kFilters> levels{};
    for (std::size_t i = 0; i < kBinLength; ++i) {
      const double sample = window[(bin * kBinLength) + i];
      for (std::size_t k = 0; k < kFilters; ++k) levels[k] = (decays[k] * levels[k]) + sample;
    }
    Near energy;
    for (std::size_t k = 0; k < kFilters; ++k) {
      energy.value += levels[k] * levels[k];
      energy.tolerance += ((2 * std::abs(levels[k])) + doubts[k]) * doubts[k];
    }
    expected[bin] = {energy.value, energy.tolerance + (kFilters * kFloatRounding * energy.value)};
  }
}

void search(Gpu& gpu, std::size_t n, std::size_t length) {
  const auto last_frame = static_cast<int>((length - kWindow) / kFrame);
  const auto samples = gpu.input("samples", uniform<float>(length, -1, 1));
  const auto frames = gpu.input("frames", uniform<int>(n, 0, last_frame));
  const auto decays = gpu.input("decays", uniform<float>(n * kFilters, 0.5, 1));
  const auto energies = gpu.output<float>("energies", n * kBins);

  gpu.solve(Args{samples, frames, decays, energies, static_cast<int>(length), static_cast<int>(n)});

  EXPECT_THAT(energies, MatchesRows(std::size_t{kBins}, [&](std::size_t j, auto expected) {
                const std::size_t start = kFrame * static_cast<std::size_t>(frames[j]);
                std::array<double, kWindow> window{};
                for (std::size_t i = 0; i < kWindow; ++i) window[i] = samples[start + i];
                std::array<double, kFilters> own{};
                for (std::size_t k = 0; k < kFilters; ++k) own[k] = decays[(j * kFilters) + k];
                fill_energies(window, own, expected);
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
  // A bin's first sample needs no multiply-add, and its squares take that one's place.
  constexpr double kMultiplyAdds = kWindow * kFilters;
  return {.problem = [](Gpu& gpu, std::size_t n) { search(gpu, n, kTimedRecording); },
          .size = (1024 * capacity.multiprocessors) - 1,
          .bytes_per_item = sizeof(int) + ((kFilters + kBins) * sizeof(float)),
          .operations_per_item = 2 * kMultiplyAdds,
          .arithmetic = {.instructions_per_item = kMultiplyAdds},
          .largest = kMostCandidates};
}
