#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kFields = sizeof(Channel) / sizeof(float);
constexpr std::size_t kScratchPerChannel = 32;
constexpr std::size_t kMostPackets = std::size_t{1} << 18;
constexpr std::size_t kMostChannels = std::size_t{1} << 20;
constexpr std::size_t kTimedChannels = 8192;
constexpr std::uint16_t kLargestReading = 65535;

Near energy_of(double reading, double pedestal, double gain, double curvature) {
  // The signal is rounded once and used twice, and three more operations follow. Sixteen roundings
  // of the terms' sizes also admit a kernel that expands the formula into powers of the reading.
  const double signal = reading - pedestal;
  const double size = reading + std::abs(pedestal);
  return {signal * (gain + (curvature * signal)),
          16 * kFloatRounding * size * (std::abs(gain) + (std::abs(curvature) * size))};
}

int last_group(std::size_t channel_count) {
  return static_cast<int>((channel_count - kPacket) / kGroup);
}

void calibrate(Gpu& gpu, const Input<int>& groups, std::size_t channel_count,
               std::uint16_t largest_reading = kLargestReading) {
  const std::size_t n = groups.size();
  const auto channels = gpu.input("channels", uniform<float>(kFields * channel_count, -100, 100));
  const auto readings =
      gpu.input("readings", uniform<std::uint16_t>(kPacket * n, 0, largest_reading));
  const auto energies = gpu.output<float>("energies", kPacket * n);
  const auto scratch =
      gpu.output<float>("scratch", kScratchPerChannel * channel_count / sizeof(float));

  gpu.solve(Args{channels.as<const Channel>(), groups, readings, energies, scratch.as<void>(),
                 static_cast<int>(channel_count), static_cast<int>(n)});

  EXPECT_THAT(energies, MatchesRows(std::size_t{kPacket}, [&](std::size_t packet, auto expected) {
                const std::size_t first = kGroup * static_cast<std::size_t>(groups[packet]);
                for (std::size_t j = 0; j < kPacket; ++j) {
                  const auto value_at = [&](std::size_t offset) {
                    return channels[(kFields * (first + j)) + (offset / sizeof(float))];
                  };
                  expected[j] = energy_of(
                      readings[(kPacket * packet) + j], value_at(offsetof(Channel, pedestal)),
                      value_at(offsetof(Channel, gain)), value_at(offsetof(Channel, curvature)));
                }
              }));
}

void calibrate_at_random(Gpu& gpu, std::size_t n, std::size_t channel_count,
                         std::uint16_t largest_reading = kLargestReading) {
  calibrate(gpu, gpu.input("groups", uniform<int>(n, 0, last_group(channel_count))), channel_count,
            largest_reading);
}

void calibrate_both_ends(Gpu& gpu, std::size_t channel_count) {
  const int last = last_group(channel_count);
  calibrate(gpu, gpu.input("groups", std::vector{last, 0, last / 2}), channel_count);
}

using StructOfArrays = SizedLessonTest<>;
TEST_P(StructOfArrays, MatchesReference) {
  calibrate_at_random(gpu, GetParam(), gpu.draw<std::size_t>(kPacket, 900));
}
INSTANTIATE_TEST_SUITE_P(Sizes, StructOfArrays, testing::ValuesIn(edge_sizes(5000)));

using Channels = LessonTest;
TEST_F(Channels, Fewest) { calibrate_both_ends(gpu, kPacket); }
TEST_F(Channels, OneGroupMore) { calibrate_both_ends(gpu, kPacket + kGroup); }
TEST_F(Channels, OddNumber) { calibrate_both_ends(gpu, 1001); }
TEST_F(Channels, AsTimed) { calibrate_both_ends(gpu, kTimedChannels); }
TEST_F(Channels, Most) { calibrate_both_ends(gpu, kMostChannels); }
TEST_F(Channels, ManyWithManyPackets) { calibrate_at_random(gpu, 4099, 100'003); }

using Readings = LessonTest;
// With large readings, the curvature's term is far larger than the others.
TEST_F(Readings, NearThePedestals) { calibrate_at_random(gpu, 7, 777, 100); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // The channels are left out. They are under 1% of the bytes.
  constexpr std::size_t kPacketBytes =
      sizeof(int) + (kPacket * (sizeof(std::uint16_t) + sizeof(float)));
  return {.problem = [](Gpu& gpu, std::size_t n) { calibrate_at_random(gpu, n, kTimedChannels); },
          .size = capacity.items(kPacketBytes),
          .bytes_per_item = kPacketBytes,
          .largest = kMostPackets};
}
