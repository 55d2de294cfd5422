#include "protocol/remote_device.h"

#include <fmt/format.h>

#include "protocol/messages.h"

namespace clinic {
namespace {

/// More could fill the socket in both directions, and neither process would go on.
constexpr std::size_t kMostUnanswered = 16;
constexpr double kExitSeconds = 10;
constexpr std::size_t kFewestSharedBytes = std::size_t{1} << 20;

Cause cause_of_ending(const Outcome& outcome) {
  if (outcome.ending == Outcome::Ending::suspended) return Cause::suspended;
  return outcome.hit_a_limit() ? Cause::out_of_resources : Cause::unknown;
}

}  // namespace

void RemoteDevice::lose(const std::string& how, Cause cause) {
  if (process_) process_->kill();
  channel_.hang_up();
  throw WorkerLost(how, cause);
}

void RemoteDevice::converse(const std::function<void()>& step) {
  try {
    channel_.allow(patience(time_limit_));
    step();
  } catch (const ChannelTimeout&) {
    lose(fmt::format("it did not finish within {:.3g} s", time_limit_), Cause::endless);
  } catch (const ChannelClosed&) {
    if (!process_) lose("the process ended");
    const Outcome& outcome = process_->wait(patience(kExitSeconds));
    lose("the process " + outcome.describe(), cause_of_ending(outcome));
  } catch (const ChannelError& error) {
    lose(fmt::format("the process garbled its channel to the judge ({})", error.what()));
  } catch (const Json::exception&) {
    lose("the process garbled its channel to the judge (an answer has the wrong form)");
  }
}

void RemoteDevice::post(Json request, std::span<const std::byte> sent,
                        std::span<std::byte> received) {
  request["sends"] = sent.size();
  converse([&] {
    channel_.send(request);
    channel_.send_bytes(sent);
  });
  unanswered_.push_back(received);
}

template <class Value>
Value RemoteDevice::await_answers() {
  Value value{};
  std::vector<DeviceError> errors;
  converse([&] {
    Json answer;
    for (const std::span<std::byte> received : std::exchange(unanswered_, {})) {
      answer = channel_.receive();
      if (answer.contains("error")) {
        errors.emplace_back(answer["error"].get<std::string>(),
                            answer.value("cause", Cause::unknown),
                            answer.value("address", Address{0}));
      } else {
        channel_.receive_bytes(received);
      }
    }
    if (errors.empty()) value = answer.at("value").get<Value>();
  });
  if (!errors.empty()) throw DeviceError(errors.front());
  return value;
}

template <class Value>
Value RemoteDevice::call(Json request, std::span<const std::byte> sent) {
  post(std::move(request), sent);
  return await_answers<Value>();
}

Card RemoteDevice::describe() { return call<Card>({{"verb", "describe"}}); }

Session RemoteDevice::open(const OpenOptions& options) {
  return call<Session>({{"verb", "open"}, {"options", options}});
}

std::size_t RemoteDevice::free_bytes() { return call<std::size_t>({{"verb", "free_bytes"}}); }

void RemoteDevice::load(std::span<const std::byte> image) { call({{"verb", "load"}}, image); }

Address RemoteDevice::allocate(std::size_t bytes, Memory memory) {
  return call<Address>({{"verb", "allocate"}, {"bytes", bytes}, {"memory", memory}});
}

void RemoteDevice::release(Address address) { call({{"verb", "release"}, {"address", address}}); }

bool RemoteDevice::is_registered(Address address) {
  return call<bool>({{"verb", "is_registered"}, {"address", address}});
}

void RemoteDevice::fill(Address address, std::size_t count, const Pattern& pattern) {
  post({{"verb", "fill"}, {"address", address}, {"count", count}, {"pattern", pattern}});
  if (unanswered_.size() > kMostUnanswered) await_answers();
}

void RemoteDevice::upload(Address address, std::span<const std::byte> bytes) {
  call({{"verb", "upload"}, {"address", address}}, bytes);
}

void RemoteDevice::download(Address address, std::span<std::byte> bytes) {
  download_all({{{address, bytes}}});
}

void RemoteDevice::download_all(std::span<const DeviceRead> reads) {
  for (const auto& [address, into] : reads) {
    if (unanswered_.size() > kMostUnanswered) await_answers();
    post({{"verb", "download"}, {"address", address}, {"bytes", into.size()}}, {}, into);
  }
  if (!reads.empty()) await_answers();
}

std::span<const std::byte> RemoteDevice::view(Address address, std::size_t bytes) {
  if (bytes < kFewestSharedBytes || bytes > SharedMemory::kBytes) {
    viewed_.resize(bytes);
    download(address, viewed_);
    return viewed_;
  }
  if (!shared_) {
    const Descriptor file = SharedMemory::create();
    post({{"verb", "share"}});
    converse([&] { channel_.send_descriptor(file); });
    await_answers();
    shared_ = std::make_unique<SharedMemory>(file);
  }
  call({{"verb", "download_shared"}, {"address", address}, {"bytes", bytes}});
  return shared_->bytes().first(bytes);
}

std::size_t RemoteDevice::settle() { return call<std::size_t>({{"verb", "settle"}}); }

void RemoteDevice::flush_cache() { post({{"verb", "flush_cache"}}); }

void RemoteDevice::stop_tracing() { call({{"verb", "stop_tracing"}}); }

Work RemoteDevice::solve(std::size_t module, std::span<const std::byte> args) {
  return call<Work>({{"verb", "solve"}, {"module", module}}, args);
}

Work RemoteDevice::copy(Address to, Address from, std::size_t bytes) {
  return call<Work>({{"verb", "copy"}, {"address", to}, {"from", from}, {"bytes", bytes}});
}

Work RemoteDevice::copy_both_ways(const LinkCopy& in, const LinkCopy& out) {
  return call<Work>({{"verb", "copy_both_ways"}, {"in", in}, {"out", out}});
}

double RemoteDevice::stolen_share() { return call<double>({{"verb", "stolen_share"}}); }

int RemoteDevice::writer_of(Address address) {
  return call<int>({{"verb", "writer_of"}, {"address", address}});
}

CallCounts RemoteDevice::counts() { return call<CallCounts>({{"verb", "counts"}}); }

void RemoteDevice::mute() { call({{"verb", "mute"}}); }

Outcome RemoteDevice::finish() {
  channel_.hang_up();
  return process_->wait(patience(kExitSeconds));
}

}  // namespace clinic
