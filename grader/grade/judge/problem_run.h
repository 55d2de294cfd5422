#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>

#include "judge/buffer.h"
#include "judge/mismatches.h"
#include "judge/worker_session.h"
#include "result/status.h"

namespace clinic {

/// How much of a problem's buffers the judge looks at.
enum class Coverage : std::uint8_t { everything, windows, nothing };

struct LaunchShape {
  std::size_t blocks = 0;
  std::size_t threads = 0;
};

struct Conditions {
  std::uint64_t seed = 0;
  std::size_t module = 0;
  Coverage coverage = Coverage::everything;
  bool cold_cache = false;
  bool sanitized = false;  ///< No guard bands, which hide over-reads.
  bool simulated = false;
  bool zero_outputs = false;  ///< As if solve() had written zeros.
  double solve_seconds = 10;
  std::optional<LaunchShape> only_launch = std::nullopt;
  std::vector<std::string> refused_library_kernels{};
  std::optional<std::size_t> largest_bytes = std::nullopt;  ///< A larger problem is left out.
};

/// The bytes of a problem's buffers on the host, which must cross the link.
struct HostBytes {
  std::size_t in = 0;
  std::size_t out = 0;
};

/// A worker's error as a verdict.
/// @param otherwise the status for an error that a GPU's worker reports
Failure failure_of(const DeviceError& error, bool simulated, Status otherwise);

/// Thrown to leave a test once its ProblemRun has failed or has been found too large.
struct ProblemStopped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One problem put to one module: its buffers, its call of solve(), and the checks of what it left.
class ProblemRun {
 public:
  /// Compares the elements that start at an index with the reference. Called on many threads.
  using Comparison = std::function<Mismatches(std::size_t first, std::span<const std::byte> got)>;

  ProblemRun(WorkerSession& worker, Conditions conditions)
      : worker_(&worker), conditions_(std::move(conditions)) {}

  std::uint64_t draw_bits() { return random_bits(conditions_.seed, ++draws_); }

  /// Puts a buffer in the worker.
  const Buffer& add(Buffer buffer);

  /// Calls solve(), then checks that it kept to its outputs.
  void solve(std::span<const std::byte> args);
  void copy(const Buffer& to, const Buffer& from);
  void copy_both_ways(const LinkCopy& in, const LinkCopy& out);

  /// Checks an output in pieces of whole rows, and records a failure if it is wrong.
  void compare(const Buffer& buffer, std::size_t row_length, const Comparison& comparison);
  std::vector<std::byte> read(const Buffer& buffer);

  /// Checks that the module left nothing running behind our back.
  void finish();

  /// Keeps the first failure only.
  void record(Failure failure);

  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] std::size_t total_bytes() const { return total_bytes_; }
  [[nodiscard]] HostBytes host_bytes() const { return host_bytes_; }
  [[nodiscard]] bool checks_everything() const {
    return conditions_.coverage == Coverage::everything;
  }
  [[nodiscard]] bool too_large() const { return too_large_; }
  [[nodiscard]] const Work& work() const { return work_; }
  /// How long the last call took by the judge's own clock.
  [[nodiscard]] double wall_seconds() const { return wall_seconds_; }

 private:
  [[noreturn]] void stop(const Failure& failure);
  /// Turns a failing verb into this status, and a worker that is lost into the module's fault.
  void use_device(Status on_error, const std::function<void()>& verbs);
  [[nodiscard]] std::string name_element(Address address) const;
  std::string name_writer(const Buffer& buffer, std::size_t index);
  void measure(const std::function<Work()>& call);
  void expect_no_stray_work();
  void expect_launch(LaunchShape wanted);
  void expect_unregistered(const Buffer& buffer);
  void expect_contained(const Buffer& buffer);
  std::vector<Window> windows(const Buffer& buffer, std::size_t row_length, bool everything);

  WorkerSession* worker_;
  Conditions conditions_;
  std::uint64_t draws_ = 0;
  std::deque<Buffer> buffers_;
  std::size_t total_bytes_ = 0;
  HostBytes host_bytes_;
  Work work_;
  double wall_seconds_ = 0;
  std::optional<Failure> failure_;
  bool too_large_ = false;
};

}  // namespace clinic
