#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "host/installation.h"
#include "protocol/messages.h"
#include "protocol/remote_device.h"

namespace clinic {
namespace {

std::string framed(const std::string& text) {
  const auto length = static_cast<std::uint32_t>(text.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
}

Json receive_from(const std::string& bytes) {
  auto [ours, other_end] = Channel::open();
  Channel(std::move(other_end)).send_bytes(std::as_bytes(std::span(bytes)));
  return ours.receive();
}

TEST(Channel, CarriesMoreBytesThanASocketHolds) {
  auto ends = Channel::open();
  std::vector<int> sent(1 << 20);
  std::iota(sent.begin(), sent.end(), 0);
  const std::jthread sender(
      [&] { Channel(std::move(ends.second)).send_bytes(std::as_bytes(std::span(sent))); });
  std::vector<int> received(sent.size());
  ends.first.receive_bytes(std::as_writable_bytes(std::span(received)));
  EXPECT_EQ(received, sent);
}

TEST(Channel, RefusesWhatIsNotOneSmallObject) {
  EXPECT_EQ(receive_from(framed(R"({"a":1})")), Json({{"a", 1}}));
  EXPECT_THROW(receive_from("\xff\xff\xff\xff"), ChannelError);
  EXPECT_THROW(receive_from(framed("[1]")), ChannelError);
  EXPECT_THROW(receive_from(framed(R"({"a":)" + std::string(50'000, '['))), ChannelError);
  EXPECT_THROW(receive_from(framed("{}").substr(0, 5)), ChannelClosed);
}

TEST(Channel, AnyDamageEndsInAnObjectOrAChannelError) {
  std::mt19937 random(3);
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string bytes = framed(R"({"value":{"gpu_seconds":1e-3,"launches":[{"kernel":"é"}]}})");
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      ASSERT_TRUE(receive_from(bytes).is_object());
    } catch (const ChannelError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Channel, AnyBytesEndInAChannelError) {
  std::mt19937 random(4);
  for (int i = 0; i < 2000; ++i) {
    std::string bytes(random() % 64, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    ASSERT_THROW(receive_from(i % 2 == 0 ? bytes : framed(bytes)), ChannelError);
  }
}

TEST(RemoteDevice, AnAnswerOfAnyFormIsAValueOrADeviceError) {
  const Json oddities = Json::parse(R"([null, true, -1, 1e300, "x", [], {}, [[1]], {"a": 1}])");
  const Json sound{
      {"value", Work{1e-3, 1, {{"kernel", {1, 1, 1}, {32, 1, 1}}}}}, {"cause", 1}, {"address", 8}};
  std::mt19937 random(5);
  const ScratchFolder scratch;
  int refused = 0;
  for (int i = 0; i < 150; ++i) {
    Json answer = sound;
    if (i % 4 == 0) answer["error"] = "why";
    const Json leaves = answer.flatten();
    Json::json_pointer place(
        std::next(leaves.begin(), static_cast<int>(random() % leaves.size())).key());
    if (random() % 3 == 0) place = place.parent_pointer();
    answer[place] = oddities[random() % oddities.size()];
    write_file(scratch.path() / "answer", framed(answer.dump()));
    RemoteDevice device(
        {{"/bin/sh", "-c", "cat answer >&3; exec sleep 9"}, inherit({"PATH"}), scratch.path(), {}});
    try {
      ASSERT_LE(device.solve(0, {}).launches.size(), 1) << answer;
    } catch (const DeviceError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 75);
}

/// How a worker that is this shell script is lost.
std::string loss_of(const std::string& script, double time_limit = 8) {
  RemoteDevice device({{"/bin/sh", "-c", script}, inherit({"PATH"}), "/", {}});
  device.set_time_limit(time_limit);
  try {
    device.allocate(1, Memory::device);
  } catch (const WorkerLost& lost) {
    return lost.what();
  }
  return "not lost";
}

TEST(RemoteDevice, SaysHowAWorkerWasLost) {
  using testing::HasSubstr;
  EXPECT_EQ(loss_of(R"(printf '\013\0\0\0{"value":1}' >&3; sleep 9)"), "not lost");
  EXPECT_THAT(loss_of("exit 0"), HasSubstr("exited with status 0"));
  EXPECT_THAT(loss_of("kill -SEGV $$"), HasSubstr("Segmentation fault"));
  EXPECT_THAT(loss_of("sleep 9", 0.5), HasSubstr("did not finish within 0.5 s"));
  EXPECT_THAT(loss_of("echo passed >&3; sleep 9"), HasSubstr("garbled"));
  EXPECT_THAT(loss_of(R"(printf '\014\0\0\0{"value":""}' >&3; sleep 9)"), HasSubstr("garbled"));
}

TEST(RemoteDevice, TheJudgeCanRepeatWhatTheWorkerMakes) {
  const Installation host{Installation::of_this_program().prefix / "host"};
  RemoteDevice device({{host.worker()}, {}, "/", {}});
  const Pattern pattern{Pattern::Kind::integer, 2, 0xfedcba9876543210, -3, 7};
  const Address address = device.allocate(2000, Memory::device);
  device.fill(address, 1000, pattern);
  std::vector<std::int16_t> made(1000);
  device.download(address, std::as_writable_bytes(std::span(made)));

  for (std::size_t i = 0; i < made.size(); ++i) ASSERT_EQ(made[i], pattern.integer_at(i));
  EXPECT_EQ(made[900], pattern.starting_at(800).integer_at(100));
  EXPECT_EQ(std::ranges::min(made), -3);
  EXPECT_EQ(std::ranges::max(made), 3);
}

TEST(RemoteDevice, AViewOfAnySizeHoldsWhatIsOnTheDevice) {
  const Installation host{Installation::of_this_program().prefix / "host"};
  RemoteDevice device({{host.worker()}, {}, "/", {}});
  const std::size_t most = SharedMemory::kBytes + 64;
  std::vector<unsigned> words(most / sizeof(unsigned));
  std::iota(words.begin(), words.end(), 1);
  const auto sent = std::as_bytes(std::span(words));
  const Address address = device.allocate(most, Memory::device);
  device.upload(address, sent);

  std::size_t offset = 0;
  for (const std::size_t size : {std::size_t{5}, SharedMemory::kBytes,
                                 (SharedMemory::kBytes / 2) + 1, SharedMemory::kBytes + 1}) {
    const auto seen = device.view(address + ++offset, size);
    ASSERT_EQ(seen.size(), size);
    EXPECT_EQ(std::memcmp(seen.data(), &sent[offset], size), 0) << size;
  }
}

TEST(SharedMemory, CannotBeResizedByWhoeverHoldsIt) {
  const Descriptor file = SharedMemory::create();
  EXPECT_EQ(::ftruncate(file.get(), 0), -1);
  EXPECT_EQ(::ftruncate(file.get(), 2 * SharedMemory::kBytes), -1);
}

}  // namespace
}  // namespace clinic
