#include "worker/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <optional>

#include "protocol/channel.h"
#include "protocol/messages.h"
#include "protocol/shared_memory.h"
#include "sandbox/process.h"

namespace clinic {
namespace {

/// A stream that is open for reading makes printf fail at once, so printing costs no time.
void mute() {
  for (std::FILE* stream : {stdout, stderr}) {
    if (std::freopen("/dev/null", "r", stream) == nullptr) throw DeviceError("no /dev/null");
  }
}

struct Link {
  Channel channel;
  /// Holds what came with the request, and is left holding what a download sends back.
  std::vector<std::byte> bytes{};
  std::optional<SharedMemory> shared{};
};

Json perform(Device& device, const Json& request, Link& link) {
  auto& [channel, bytes, shared] = link;
  const auto verb = request.at("verb").get<std::string>();
  const auto address = request.value<Address>("address", 0);
  const auto size = request.value<std::size_t>("bytes", 0);

  if (verb == "describe") return device.describe();
  if (verb == "open") return device.open(request.at("options"));
  if (verb == "free_bytes") return device.free_bytes();
  if (verb == "allocate") return device.allocate(size, request.at("memory"));
  if (verb == "is_registered") return device.is_registered(address);
  if (verb == "settle") return device.settle();
  if (verb == "solve") return device.solve(request.at("module"), bytes);
  if (verb == "copy") return device.copy(address, request.at("from"), size);
  if (verb == "copy_both_ways") return device.copy_both_ways(request.at("in"), request.at("out"));
  if (verb == "stolen_share") return device.stolen_share();
  if (verb == "writer_of") return device.writer_of(address);
  if (verb == "counts") return device.counts();

  if (verb == "load") {
    device.load(bytes);
  } else if (verb == "release") {
    device.release(address);
  } else if (verb == "fill") {
    device.fill(address, request.at("count"), request.at("pattern"));
  } else if (verb == "upload") {
    device.upload(address, bytes);
  } else if (verb == "download") {
    bytes.resize(size);
    device.download(address, bytes);
  } else if (verb == "share") {
    device.pin(shared.emplace(channel.receive_descriptor()).bytes());
  } else if (verb == "download_shared") {
    device.download(address, shared.value().bytes().first(size));
  } else if (verb == "flush_cache") {
    device.flush_cache();
  } else if (verb == "stop_tracing") {
    device.stop_tracing();
  } else if (verb == "mute") {
    mute();
  } else {
    throw DeviceError("unknown verb " + verb);
  }
  return nullptr;
}

void answer_one(Device& device, Link& link) {
  auto& [channel, bytes, shared] = link;
  const Json request = channel.receive();
  if (const std::size_t sent = request.at("sends"); sent > 0 || request.at("verb") != "download") {
    bytes.resize(sent);
    channel.receive_bytes(bytes);
  }
  Json answer;
  try {
    answer["value"] = perform(device, request, link);
  } catch (const DeviceError& error) {
    answer = {{"error", error.what()}, {"cause", error.cause}, {"address", error.address}};
  }
  std::fflush(stdout);
  channel.send(answer);
  if (request.at("verb") == "download" && !answer.contains("error")) channel.send_bytes(bytes);
}

}  // namespace

void serve(Device& device) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::fcntl(kChannelDescriptor, F_SETFD, FD_CLOEXEC);
  // Line by line, so that what was printed before a crash is not lost.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  Link link{Channel(Descriptor(kChannelDescriptor))};
  // _exit skips the modules' static destructors, which would find CUDA already shut down.
  try {
    while (true) answer_one(device, link);
  } catch (const ChannelClosed&) {
    ::_exit(0);
  } catch (const std::exception& error) {
    std::cerr << "worker: " << error.what() << '\n';
    ::_exit(1);
  }
}

}  // namespace clinic
