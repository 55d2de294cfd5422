#include "simulator/host.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "simulator/faults.h"

namespace clinic::simulator {
namespace {

/// Of Grid::effort(). A call's first launch may spend half, its second half of the rest, and so on.
constexpr std::uint64_t kSampleEffort = 6'000'000;
constexpr std::uint64_t kLeastUsefulEffort = kSampleEffort / 32;
constexpr std::uint64_t kEffortOfAnOperation = 2000;

cudaError_t error_for(const Refusal& refusal) {
  if (refusal.limit == Refusal::Limit::shape) return cudaErrorInvalidConfiguration;
  return refusal.limit == Refusal::Limit::residence ? cudaErrorCooperativeLaunchTooLarge
                                                    : cudaErrorInvalidValue;
}

std::array<int, 3> as_integers(const Sides& sides) {
  return {static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])};
}

bool is_on_host(const void* pointer) { return window_of(reinterpret_cast<Address>(pointer)) == 0; }

}  // namespace

Host& Host::instance() {
  static Host& host = *new Host;  // Modules' destructors and threads may outlive any owner.
  return host;
}

void Host::conclude(const std::exception_ptr& error) {
  const std::scoped_lock lock(mutex);
  if (!outcome_) return;
  if (error) {
    outcome_->set_exception(error);
  } else {
    outcome_->set_value();
  }
  outcome_.reset();
}

void Host::end_sample() {
  last_error = cudaSuccess;  // The module might yet have dealt with it.
  conclude(nullptr);
}

void Host::run(const std::function<void()>& code) {
  std::future<void> ended;
  {
    const std::scoped_lock lock(mutex);
    ended = outcome_.emplace().get_future();
  }
  std::thread([this, code] {
    try {
      code();
      conclude(nullptr);
    } catch (...) {
      conclude(std::current_exception());
    }
  }).detach();
  ended.get();
  const std::scoped_lock lock(mutex);
  memory.streams.synchronise_device();
}

cudaError_t Host::serve(const std::function<cudaError_t(Host&)>& body) {
  Host& host = instance();
  try {
    const std::scoped_lock lock(host.mutex);
    std::string earlier_refusal = std::exchange(host.last_refusal, {});
    const cudaError_t error = body(host);
    if (error == cudaSuccess) {
      host.last_refusal = std::move(earlier_refusal);
    } else {
      host.last_error = error;
    }
    return error;
  } catch (const SampleEnds&) {
    host.end_sample();
  } catch (const DeviceError& error) {
    if (host.effort_left_ && error.cause == Cause::out_of_time) {
      host.end_sample();
    } else {
      host.conclude(std::current_exception());
    }
  } catch (const std::exception& error) {
    host.conclude(
        std::make_exception_ptr(unsupported(std::string("this kernel (") + error.what() + ")")));
  }
  while (true) ::pause();
}

const Kernel& Host::kernel_of(const void* function) {
  const Symbol& symbol = symbols.at(function);
  return symbol.program->kernel(symbol.name);
}

cudaError_t Host::check_launch(const void* function, const Shape& shape, void* const* arguments) {
  const auto symbol = symbols.find(function);
  if (symbol == symbols.end()) return cudaErrorInvalidDeviceFunction;
  const Kernel& kernel = kernel_of(function);
  requests.dynamic_shared_bytes = symbol->second.bytes;
  if (const auto refusal = refusal_of(kernel, shape, requests)) {
    last_refusal = refusal->reason;
    return error_for(*refusal);
  }
  return arguments == nullptr && !kernel.parameters.empty() ? cudaErrorInvalidValue : cudaSuccess;
}

KernelWork Host::kernel_work(const void* function, const Shape& shape, void* const* arguments) {
  KernelWork kept{function, shape, {}};
  for (const auto& [address, bytes] : kernel_of(function).parameters) {
    const auto* first = static_cast<const std::byte*>(*arguments++);
    kept.arguments.emplace_back(first, first + bytes);
  }
  return kept;
}

cudaError_t Host::launch(const void* function, const Shape& shape, void* const* arguments) {
  if (const cudaError_t error = check_launch(function, shape, arguments); error != cudaSuccess)
    return error;
  if (const auto outcome =
          captures.add(shape.stream, [&] { return kernel_work(function, shape, arguments); }))
    return *outcome;

  const Kernel& kernel = kernel_of(function);
  ++operations;
  work.add({kernel.name, as_integers(shape.grid), as_integers(shape.block), 0,
            own_shared_bytes(kernel) + shape.dynamic_shared_bytes, kernel.local_bytes});
  Patience patience{.until = until_,
                    .runs_alone = !has_own_streams && !memory.has_pinned(),
                    .counts_every_block = counts_every_block};
  if (effort_left_) patience.sample_effort = *effort_left_ / 2;
  if (on_launch) {
    on_launch(kernel, shape, [&] {
      Counts counts;
      simulator::launch(kernel, shape, arguments, memory, patience, &counts);
      return counts;
    });
    return cudaSuccess;
  }
  const Launched launched = simulator::launch(kernel, shape, arguments, memory, patience, nullptr);
  // The host could read what a skipped block should have put in its memory.
  if (effort_left_ && !launched.is_whole && memory.has_pinned()) throw SampleEnds();
  spend(launched.effort);
  return cudaSuccess;
}

void Host::set_limits(double seconds, bool is_sample) {
  until_ = std::chrono::steady_clock::now() +
           std::chrono::duration_cast<std::chrono::steady_clock::duration>(
               std::chrono::duration<double>(seconds));
  effort_left_ = is_sample ? std::optional(kSampleEffort) : std::nullopt;
}

void Host::spend(std::uint64_t effort) {
  if (!effort_left_) return;
  effort += kEffortOfAnOperation;
  if (*effort_left_ < effort + kLeastUsefulEffort) throw SampleEnds();
  *effort_left_ -= effort;
}

Transfer Host::transfer(Handle stream) {
  if (std::chrono::steady_clock::now() > until_) throw out_of_time();
  return {memory, stream, effort_left_.has_value()};
}

bool Host::can_copy(const void* to, const void* from, std::size_t bytes) const {
  return std::ranges::all_of(std::array{to, from}, [&](const void* side) {
    return is_on_host(side) || memory.place_of(reinterpret_cast<Address>(side), bytes);
  });
}

cudaError_t Host::copy(void* to, const void* from, std::size_t bytes, Handle stream, bool waits) {
  if (bytes == 0) return cudaSuccess;
  if (!can_copy(to, from, bytes)) return cudaErrorInvalidValue;
  if (const auto outcome = captures.add(stream, [&] { return CopyWork{to, from, bytes}; }))
    return *outcome;
  // Each is false for pageable memory.
  const Place target = memory.place_of(reinterpret_cast<Address>(to), bytes);
  const Place source = memory.place_of(reinterpret_cast<Address>(from), bytes);
  ++operations;
  const std::uint64_t cells = memory.cells().made;
  if (target && source) {
    transfer(stream).copy(target, source, bytes);
  } else if (target) {
    transfer(stream).upload(target, {static_cast<const std::byte*>(from), bytes});
  } else if (source) {
    transfer(stream).download(source, {static_cast<std::byte*>(to), bytes});
  } else {
    std::memmove(to, from, bytes);
  }
  if (is_on_host(to) && !is_on_host(from)) work.bytes_to_host += bytes;
  // A copy into pageable memory has always ended when its call returns.
  if (!target || (waits && (is_on_host(to) || is_on_host(from))))
    memory.streams.synchronise_stream(stream);
  spend(memory.cells().made - cells);
  return cudaSuccess;
}

cudaError_t Host::fill(void* to, int byte, std::size_t bytes, Handle stream) {
  if (bytes == 0) return cudaSuccess;
  const Place target = memory.place_of(reinterpret_cast<Address>(to), bytes);
  if (!target) return cudaErrorInvalidValue;
  const cudaMemsetParams row{to, 0, static_cast<std::uint8_t>(byte), 1, bytes, 1};
  if (const auto outcome = captures.add(stream, [&] { return row; })) return *outcome;
  ++operations;
  const std::uint64_t cells = memory.cells().made;
  transfer(stream).fill(target, static_cast<std::uint8_t>(byte), bytes);
  spend(memory.cells().made - cells);
  return cudaSuccess;
}

cudaError_t Host::fill_rows(const cudaMemsetParams& rows, Handle stream) {
  const auto element = std::as_bytes(std::span(&rows.value, 1)).first(rows.elementSize);
  const std::size_t bytes = rows.width * rows.elementSize;
  // A fill with one byte takes no time, however large it is.
  const bool is_one_byte = std::ranges::count(element, element[0]) == std::ssize(element);
  std::vector<std::byte> values(is_one_byte ? 0 : bytes);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = element[at % element.size()];
  cudaError_t error = cudaSuccess;
  for (std::size_t row = 0; row < rows.height && error == cudaSuccess; ++row) {
    void* to = static_cast<std::byte*>(rows.dst) + (row * rows.pitch);
    error = is_one_byte ? fill(to, std::to_integer<int>(element[0]), bytes, stream)
                        : copy(to, values.data(), bytes, stream, false);
  }
  return error;
}

cudaError_t Host::run_node(NodeWork& node, Handle stream) {
  if (auto* kernel = std::get_if<KernelWork>(&node)) {
    kernel->shape.stream = stream;
    return launch(kernel->function, kernel->shape, kernel->argument_pointers());
  }
  if (const auto* bytes = std::get_if<CopyWork>(&node))
    return copy(bytes->to, bytes->from, bytes->bytes, stream, false);
  if (const auto* rows = std::get_if<cudaMemsetParams>(&node)) return fill_rows(*rows, stream);
  return cudaSuccess;
}

}  // namespace clinic::simulator
