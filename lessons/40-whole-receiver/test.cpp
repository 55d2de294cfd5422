#include <algorithm>
#include <array>
#include <utility>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kSums = 4;
constexpr std::uint32_t kChip = 1U << kChipBits;
constexpr std::uint32_t kLastPhase = (kChips * kChip) - 1;
constexpr std::uint32_t kNominalStep = kChips * kChip / kIntervalLength;

/// Appends a word's levels. The first sample is in the lowest bits.
void append_levels(std::uint32_t word, std::vector<int>& levels) {
  constexpr std::array kLevels{1, 3, -1, -3};
  for (int k = 0; k < kSamplesPerWord; ++k, word /= 4) levels.push_back(kLevels[word % 4]);
}

/// A channel's sums, found by stepping the oscillators as a receiver's hardware does.
std::array<int, kSums> sums_of(std::span<const int> levels, std::span<const std::int8_t> code,
                               const Channel& channel) {
  constexpr std::array kSine{1, 2, 2, 1, -1, -2, -2, -1};
  std::size_t chip = channel.code_phase / kChip;
  std::size_t next_chip = (chip + 1) % kChips;
  std::uint32_t within_chip = channel.code_phase % kChip;
  std::uint32_t carrier = channel.carrier_phase;
  Sums total{};
  for (const int level : levels) {
    const int i = level * kSine[((carrier >> 29) + 2) % 8];
    const int q = level * kSine[carrier >> 29];
    const std::size_t early_chip = within_chip < kChip / 2 ? chip : next_chip;
    total = {total.early_i + (code[early_chip] * i), total.early_q + (code[early_chip] * q),
             total.prompt_i + (code[chip] * i), total.prompt_q + (code[chip] * q)};
    carrier += channel.carrier_step;
    within_chip += channel.code_step;
    if (within_chip >= kChip) {
      within_chip -= kChip;
      chip = std::exchange(next_chip, (next_chip + 1) % kChips);
    }
  }
  return {total.early_i, total.early_q, total.prompt_i, total.prompt_q};
}

/// New codes for each call, so that codes which were kept from an earlier call give a wrong answer.
std::vector<std::int8_t> draw_codes(Gpu& gpu) {
  std::vector<std::int8_t> codes(std::size_t{kSatellites} * kChips);
  for (std::int8_t& chip : codes) chip = gpu.draw(0, 1) == 0 ? 1 : -1;
  return codes;
}

void receive(Gpu& gpu, const Input<std::uint32_t>& recording, const std::vector<std::int8_t>& chips,
             const std::vector<Channel>& settings) {
  const auto codes = gpu.input("codes", chips, Memory::pinned);
  const auto channels = gpu.input("channels", settings, Memory::pinned);
  const auto sums =
      gpu.output<int>("sums (four ints a channel)", kSums * settings.size(), Memory::pinned);

  gpu.solve(Args{recording, codes, channels, sums.as<Sums>(),
                 static_cast<int>(settings.size() / kChannels)});

  // Integers are exact, so there is no tolerance.
  const auto reference = [&](std::size_t interval, std::span<int> expected) {
    std::vector<int> levels;
    levels.reserve(kIntervalLength);
    for (std::size_t at = 0; at < kIntervalWords; ++at)
      append_levels(recording[(interval * kIntervalWords) + at], levels);
    for (std::size_t c = 0; c < kChannels; ++c) {
      const Channel& channel = settings[(interval * kChannels) + c];
      const auto code =
          std::span(chips).subspan(static_cast<std::size_t>(channel.satellite) * kChips, kChips);
      std::ranges::copy(sums_of(levels, code, channel), expected.subspan(c * kSums).begin());
    }
  };
  EXPECT_THAT(sums, MatchesRows(kSums * kChannels, reference));
}

Input<std::uint32_t> noise(Gpu& gpu, std::size_t intervals) {
  return gpu.input("recording", uniform<std::uint32_t>(intervals * kIntervalWords, 0, ~0U),
                   Memory::pinned);
}

void receive_noise(Gpu& gpu, std::size_t intervals) {
  std::vector<Channel> channels(intervals * kChannels);
  for (Channel& channel : channels) {
    channel = {gpu.draw(0, kSatellites - 1), gpu.draw(0U, kLastPhase), gpu.draw(261'800U, 262'000U),
               gpu.draw(0U, ~0U), gpu.draw(0U, ~0U)};
  }
  const std::vector<std::int8_t> codes = draw_codes(gpu);
  receive(gpu, noise(gpu, intervals), codes, channels);
}

// The larger sizes take several batches, and no usual number of equal pieces divides them.
using WholeReceiver = SizedLessonTest<>;
TEST_P(WholeReceiver, MatchesReference) { receive_noise(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Intervals, WholeReceiver, testing::Values(0, 1, 2, 7, 101, 521, 1031));

using Extremes = LessonTest;

TEST_F(Extremes, PhasesOnTheirBoundaries) {
  const std::vector<std::int8_t> codes = draw_codes(gpu);
  receive(gpu, noise(gpu, 2), codes,
          {{0, 0, kNominalStep, 0, 0},
           {31, kLastPhase, 262'000, ~0U, ~0U},
           {31, kLastPhase, 261'800, 0, 1U << 29},
           {5, kChip / 2, kNominalStep, 1U << 29, 1U << 31},
           {6, (kChip / 2) - 1, kNominalStep, (1U << 29) - 1, 1},
           {7, kLastPhase - (kChip / 2), 262'000, 0, 1U << 30},
           {8, kChip - (15 * 261'800), 261'800, 5, 7},
           {9, kChip - (16 * 261'800), 261'800, 5, 7}});
}

// Every product has the same sign, so the sums need more than 16 bits. Noise never gives that.
TEST_F(Extremes, LargestSums) {
  const std::vector<std::uint32_t> strongest(kIntervalWords, 0x5555'5555);
  receive(gpu, gpu.input("recording", strongest, Memory::pinned),
          std::vector<std::int8_t>(std::size_t{kSatellites} * kChips, 1),
          {{0, 0, kNominalStep, 0, 0},
           {1, 0, kNominalStep, 1U << 29, 0},
           {2, 0, kNominalStep, 4U << 29, 0},
           {3, 0, kNominalStep, 5U << 29, 0}});
}

TEST(Facts, AWordWorkedOutOnPaper) {
  std::vector<int> levels;
  append_levels(0b11'10'01'00, levels);
  ASSERT_THAT(std::vector(levels.begin(), levels.begin() + 5),
              testing::ElementsAre(1, 3, -1, -3, 1));

  // The carrier stays in octant 0, where i is twice the level and q is the level. The early code
  // reaches the negative chip at sample 8, and the prompt code at sample 16.
  std::vector<std::int8_t> code(kChips, 1);
  code[1] = -1;
  EXPECT_THAT(sums_of(levels, code, {0, 0, kChip / 16, 0, 0}),
              testing::ElementsAre(2 * (4 - 8), 4 - 8, 2 * 12, 12));
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes =
      (kIntervalWords * sizeof(std::uint32_t)) + (kChannels * (sizeof(Channel) + sizeof(Sums)));
  // The size leaves room for tables beside the input. There are four sums, at four products an
  // instruction.
  return {.problem = receive_noise,
          .size = std::min<std::size_t>(capacity.items(kIntervalLength), kMostIntervals - 1),
          .bytes_per_item = kBytes,
          .arithmetic = {"dp4a", kChannels * kIntervalLength},
          .largest = kMostIntervals};
}
