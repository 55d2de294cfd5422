#include <algorithm>
#include <array>
#include <bitset>
#include <numbers>
#include <utility>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kSums = 4;
constexpr std::uint32_t kNominalStep = (std::uint64_t{kChips} << kChipBits) / kIntervalLength;

/// The C/A Gold codes of IS-GPS-200: two shift registers, of which the second is tapped in two
/// places that are the satellite's own. A 1 bit is sent as -1.
std::vector<std::int8_t> make_gold_codes() {
  constexpr std::array<std::array<std::size_t, 2>, kSatellites> kTaps{
      {{2, 6}, {3, 7}, {4, 8}, {5, 9}, {1, 9},  {2, 10}, {1, 8}, {2, 9}, {3, 10}, {2, 3}, {3, 4},
       {5, 6}, {6, 7}, {7, 8}, {8, 9}, {9, 10}, {1, 4},  {2, 5}, {3, 6}, {4, 7},  {5, 8}, {6, 9},
       {1, 3}, {4, 6}, {5, 7}, {6, 8}, {7, 9},  {8, 10}, {1, 6}, {2, 7}, {3, 8},  {4, 9}}};
  std::vector<std::int8_t> codes;
  for (const auto& [first, second] : kTaps) {
    std::bitset<11> g1(~0U);  // The stages are numbered from 1.
    std::bitset<11> g2(~0U);
    for (int chip = 0; chip < kChips; ++chip) {
      codes.push_back(g1[10] != (g2[first] != g2[second]) ? -1 : 1);
      g1[0] = g1[3] != g1[10];
      g2[0] = (g2 & std::bitset<11>(0b111'0100'1100)).count() % 2 == 1;  // 2, 3, 6, 8, 9 and 10.
      g1 <<= 1;
      g2 <<= 1;
    }
  }
  return codes;
}

const std::vector<std::int8_t>& gold_codes() {
  static const std::vector<std::int8_t> codes = make_gold_codes();
  return codes;
}

std::span<const std::int8_t> code_of(int satellite) {
  return std::span(gold_codes()).subspan(static_cast<std::size_t>(satellite) * kChips, kChips);
}

/// Adds an interval to a channel's sums, stepping the oscillators as a receiver's hardware does.
void accumulate(std::span<const int> levels, const Channel& channel, std::span<int> sums) {
  constexpr std::array kSine{1, 2, 2, 1, -1, -2, -2, -1};
  constexpr std::uint32_t kChip = 1U << kChipBits;
  const std::span<const std::int8_t> code = code_of(channel.satellite);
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
  std::ranges::copy(std::array{total.early_i, total.early_q, total.prompt_i, total.prompt_q},
                    sums.begin());
}

Output<int> correlate(Gpu& gpu, const Input<std::uint8_t>& samples,
                      const std::vector<Channel>& settings) {
  const auto codes = gpu.input("codes", gold_codes());
  const auto channels = gpu.input("channels", settings);
  const auto sums = gpu.output<int>("sums (four ints a channel)", kSums * settings.size());

  gpu.solve(Args{samples, codes, channels, sums.as<Sums>(),
                 static_cast<unsigned>(settings.size() / kChannels)});

  // Integers are exact, so there is no tolerance.
  EXPECT_THAT(
      sums, MatchesRows(kSums * kChannels, [&](std::size_t interval, std::span<int> expected) {
        std::vector<int> levels(kIntervalLength);
        for (std::size_t k = 0; k < levels.size(); ++k)
          levels[k] = (2 * samples[(interval * kIntervalLength) + k]) - 3;
        for (std::size_t c = 0; c < kChannels; ++c) {
          accumulate(levels, settings[(interval * kChannels) + c], expected.subspan(c * kSums));
        }
      }));
  return sums;
}

Input<std::uint8_t> noise(Gpu& gpu, std::size_t intervals) {
  return gpu.input("samples", uniform<std::uint8_t>(intervals * kIntervalLength, 0, 3));
}

void correlate_noise(Gpu& gpu, std::size_t intervals) {
  std::vector<Channel> channels(intervals * kChannels);
  for (Channel& channel : channels) {
    channel = {gpu.draw(0, kSatellites - 1), gpu.draw(0U, (unsigned{kChips} << kChipBits) - 1),
               gpu.draw(261'800U, 262'000U), gpu.draw(0U, ~0U), gpu.draw(0U, ~0U)};
  }
  correlate(gpu, noise(gpu, intervals), channels);
}

using GpsCorrelator = SizedLessonTest<>;
TEST_P(GpsCorrelator, MatchesReference) { correlate_noise(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Intervals, GpsCorrelator, testing::ValuesIn(edge_sizes(260)));

using Receiver = LessonTest;

TEST_F(Receiver, PhasesOnTheirBoundaries) {
  constexpr std::uint32_t kLast = (unsigned{kChips} << kChipBits) - 1;
  constexpr std::uint32_t kHalfChip = 1U << (kChipBits - 1);
  correlate(gpu, noise(gpu, 1),
            {{0, 0, kNominalStep, 0, 0},
             {31, kLast, 262'000, ~0U, ~0U},
             {31, kLast, 261'800, 0, 1U << 29},
             {5, kHalfChip, kNominalStep, 1U << 29, 1U << 31},
             {6, kHalfChip - 1, kNominalStep, (1U << 29) - 1, 1},
             {7, kLast - kHalfChip, 262'000, 0, 1U << 30},
             {8, (2 * kHalfChip) - (15 * 261'800), 261'800, 5, 7},
             {9, (2 * kHalfChip) - (16 * 261'800), 261'800, 5, 7}});
}

/// In turns a sample: an intermediate frequency of 4.092 MHz, and Doppler bins 1 kHz apart.
double frequency_of(std::size_t doppler_bin) {
  return (4092.0 + static_cast<double>(doppler_bin) - 4) / kIntervalLength;
}

/// One interval of a satellite under noise of five times its amplitude, through a 2-bit converter.
std::vector<std::uint8_t> record(Gpu& gpu, int satellite, std::size_t delay,
                                 std::size_t doppler_bin) {
  const double start = gpu.draw(0.0, 1.0);
  std::vector<std::uint8_t> samples;
  for (std::size_t k = 0; k < kIntervalLength; ++k) {
    const double turns = start + (static_cast<double>(k) * frequency_of(doppler_bin));
    const double signal = code_of(satellite)[(delay + (k * kChips / kIntervalLength)) % kChips] *
                          std::cos(2 * std::numbers::pi * turns);
    const double voltage = (signal / 5) + gpu.draw(-1.0, 1.0) + gpu.draw(-1.0, 1.0);
    samples.push_back(static_cast<std::uint8_t>(std::clamp(std::floor(voltage) + 2, 0.0, 3.0)));
  }
  return samples;
}

// Each interval tries one delay on the same recording, and each channel one Doppler bin.
TEST_F(Receiver, FindsAPlantedSatellite) {
  const int satellite = gpu.draw(0, kSatellites - 1);
  const auto delay = gpu.draw<std::size_t>(0, kChips - 1);
  const auto doppler_bin = gpu.draw<std::size_t>(0, kChannels - 1);
  const std::vector<std::uint8_t> recording = record(gpu, satellite, delay, doppler_bin);

  std::vector<std::uint8_t> repeated;
  std::vector<Channel> trials;
  for (std::uint32_t chip = 0; chip < kChips; ++chip) {
    repeated.insert(repeated.end(), recording.begin(), recording.end());
    for (std::size_t bin = 0; bin < kChannels; ++bin) {
      trials.push_back({satellite, chip << kChipBits, kNominalStep, 0,
                        static_cast<std::uint32_t>(frequency_of(bin) * 0x1p32)});
    }
  }
  const std::vector<int> sums = correlate(gpu, gpu.input("samples", repeated), trials).read();

  std::vector<double> strengths;
  for (std::size_t at = 0; at < sums.size(); at += kSums)
    strengths.push_back(std::hypot(sums[at + 2], sums[at + 3]));
  const auto strongest =
      static_cast<std::size_t>(std::ranges::max_element(strengths) - strengths.begin());
  EXPECT_EQ(strongest / kChannels, delay) << "The satellite was found at the wrong delay.";
  EXPECT_EQ(strongest % kChannels, doppler_bin)
      << "The satellite was found at the wrong Doppler shift.";
}

TEST(Facts, CodesStartAsPublished) {
  // The first ten chips of each PRN, in octal, from table 3-Ia of IS-GPS-200.
  constexpr std::array<int, kSatellites> kPublished{
      01440, 01620, 01710, 01744, 01133, 01455, 01131, 01454, 01626, 01504, 01642,
      01750, 01764, 01772, 01775, 01776, 01156, 01467, 01633, 01715, 01746, 01763,
      01063, 01706, 01743, 01761, 01770, 01774, 01127, 01453, 01625, 01712};
  for (int satellite = 0; satellite < kSatellites; ++satellite) {
    int bits = 0;
    for (const std::int8_t chip : code_of(satellite).first(10))
      bits = (2 * bits) + (chip < 0 ? 1 : 0);
    EXPECT_EQ(bits, kPublished.at(static_cast<std::size_t>(satellite))) << "PRN " << satellite + 1;
  }
}

// The first ten chips never reach the registers' feedback. This does.
TEST(Facts, CodesCorrelateAsGoldCodesDo) {
  for (int satellite = 1; satellite < kSatellites; ++satellite) {
    for (std::size_t lag = 0; lag < kChips; ++lag) {
      int sum = 0;
      for (std::size_t k = 0; k < kChips; ++k)
        sum += code_of(0)[k] * code_of(satellite)[(k + lag) % kChips];
      ASSERT_THAT(sum, testing::AnyOf(-65, -1, 63)) << "PRN " << satellite + 1 << " at lag " << lag;
    }
  }
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = kIntervalLength + (kChannels * (sizeof(Channel) + sizeof(Sums)));
  // A count of bits can add up 32 products at once, so the only bound is the bytes. The unit is the
  // plain cure's, whose lanes scale its cost to other cards.
  return {.problem = correlate_noise,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 16),
          .bytes_per_item = kBytes,
          .arithmetic = {"int32", 0},
          .largest = 4096};
}
