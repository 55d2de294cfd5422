#pragma once

#include <memory>

#include "protocol/channel.h"
#include "protocol/device.h"
#include "protocol/shared_memory.h"
#include "sandbox/process.h"

namespace clinic {

/// The worker died, hung or talked nonsense, and has been stopped. The cause is our own finding:
/// `endless` if it ran past its time limit.
struct WorkerLost : DeviceError {
  using DeviceError::DeviceError;
};

/// A stretch of device memory, and where its copy is to go.
struct DeviceRead {
  Address address = 0;
  std::span<std::byte> into;
};

/// Starts a worker, and offers its verbs. Nothing that the worker sends is taken on trust.
/// fill() and flush_cache() do not wait for their answers, so the next verb throws their errors.
class RemoteDevice final : public Device {
 public:
  explicit RemoteDevice(const Command& worker) : RemoteDevice(worker, Channel::open()) {}
  /// Speaks to a worker that another process started, and will stop.
  explicit RemoteDevice(Channel borrowed) : channel_(std::move(borrowed)) {}

  Card describe() override;
  Session open(const OpenOptions& options) override;
  std::size_t free_bytes() override;
  void load(std::span<const std::byte> image) override;
  Address allocate(std::size_t bytes, Memory memory) override;
  void release(Address address) override;
  bool is_registered(Address address) override;
  void fill(Address address, std::size_t count, const Pattern& pattern) override;
  void upload(Address address, std::span<const std::byte> bytes) override;
  void download(Address address, std::span<std::byte> bytes) override;
  std::size_t settle() override;
  void flush_cache() override;
  void stop_tracing() override;
  Work solve(std::size_t module, std::span<const std::byte> args) override;
  Work copy(Address to, Address from, std::size_t bytes) override;
  Work copy_both_ways(const LinkCopy& in, const LinkCopy& out) override;
  double stolen_share() override;
  int writer_of(Address address) override;
  CallCounts counts() override;

  /// Several small downloads, with one wait for them all.
  void download_all(std::span<const DeviceRead> reads);

  /// A download that is good until the next view. The worker can still change it, so whatever is
  /// read from it must not steer a later read.
  std::span<const std::byte> view(Address address, std::size_t bytes);

  /// From now on the modules' prints are dropped before they are even formatted.
  void mute();

  /// How long each verb may take.
  void set_time_limit(double seconds) { time_limit_ = seconds; }

  /// Lets the worker end by itself, as compute-sanitizer needs in order to finish its log.
  Outcome finish();

  Process& process() { return *process_; }
  [[nodiscard]] const Channel& channel() const { return channel_; }

 private:
  RemoteDevice(const Command& worker, std::pair<Channel, Descriptor> ends)
      : channel_(std::move(ends.first)),
        process_(std::make_unique<Process>(worker, std::move(ends.second))),
        attended_(worker.attached) {
    channel_.pause_limit_while([this] { return process_->is_stopped(); });
  }

  [[nodiscard]] double patience(double seconds) const {
    return attended_ ? kAttendedSeconds : seconds;
  }

  /// Runs a step of the conversation, and throws WorkerLost if the channel fails in it.
  void converse(const std::function<void()>& step);
  /// Sends a request, and leaves its answer to await_answers().
  void post(Json request, std::span<const std::byte> sent = {}, std::span<std::byte> received = {});
  /// Returns the last value. If any answer is an error, throws the first.
  template <class Value = std::nullptr_t>
  Value await_answers();
  template <class Value = std::nullptr_t>
  Value call(Json request, std::span<const std::byte> sent = {});
  [[noreturn]] void lose(const std::string& how, Cause cause = Cause::unknown);

  Channel channel_;
  std::unique_ptr<Process> process_;  ///< Null if the worker is borrowed.
  std::unique_ptr<SharedMemory> shared_;
  std::vector<std::byte> viewed_;
  std::vector<std::span<std::byte>> unanswered_;  ///< Where the bytes after each answer go.
  bool attended_ = false;
  double time_limit_ = 60;
};

}  // namespace clinic
