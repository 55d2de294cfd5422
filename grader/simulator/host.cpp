#include "simulator/host.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "simulator/faults.h"

namespace clinic::simulator {
namespace {

constexpr std::size_t kLaunchesKept = 8;

bool is_allowed(const Shape& shape, const Kernel& kernel) {
  constexpr unsigned kLongestSide = 65535;
  constexpr unsigned kDeepestBlock = 64;
  return std::ranges::min(shape.grid) > 0 && std::ranges::min(shape.block) > 0 &&
         shape.grid[0] < 1U << 31 && std::max(shape.grid[1], shape.grid[2]) <= kLongestSide &&
         shape.block[2] <= kDeepestBlock && std::ranges::max(shape.block) <= 1024 &&
         shape.threads() <= std::min<std::size_t>(kernel.most_threads, 1024);
}

std::array<int, 3> as_integers(const Sides& sides) {
  return {static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])};
}

double executed_in(const Counts& counts) {
  double executed = 0;
  for (const Tally& tally : counts.tallies) executed += tally.executed;
  return executed;
}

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
}

cudaError_t Host::serve(const std::function<cudaError_t(Host&)>& body) {
  Host& host = instance();
  try {
    const std::scoped_lock lock(host.mutex);
    const cudaError_t error = body(host);
    if (error != cudaSuccess) host.last_error = error;
    return error;
  } catch (const DeviceError&) {
    host.conclude(std::current_exception());
  } catch (const std::exception& error) {
    host.conclude(
        std::make_exception_ptr(unsupported(std::string("this kernel (") + error.what() + ")")));
  }
  while (true) ::pause();
}

cudaError_t Host::launch(const void* function, const Shape& shape, void* const* arguments) {
  const auto symbol = symbols.find(function);
  if (symbol == symbols.end()) return cudaErrorInvalidDeviceFunction;
  const Kernel& kernel = symbol->second.program->kernel(symbol->second.name);
  const std::size_t shared_limit =
      std::max(kSharedBytes, kernel.static_shared_bytes + symbol->second.bytes);
  if (!is_allowed(shape, kernel)) return cudaErrorInvalidConfiguration;
  if (shape.dynamic_shared_bytes > shared_limit - kernel.static_shared_bytes)
    return cudaErrorInvalidValue;

  ++operations;
  if (work.launch_count++ < kLaunchesKept) {
    work.launches.push_back({kernel.name, as_integers(shape.grid), as_integers(shape.block), 0,
                             kernel.static_shared_bytes + shape.dynamic_shared_bytes,
                             kernel.local_bytes});
  }
  Counts own;
  simulator::launch(kernel, shape, arguments, memory, patience, counts_launches ? &own : nullptr);
  if (executed_in(own) > executed_in(counts)) counts = std::move(own);
  return cudaSuccess;
}

std::byte* Host::place_of(const void* pointer, std::size_t bytes) {
  const auto address = reinterpret_cast<Address>(pointer);
  if (window_of(address) != 0) return memory.find(address, bytes);
  return static_cast<std::byte*>(const_cast<void*>(pointer));
}

cudaError_t Host::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return cudaSuccess;
  std::byte* target = place_of(to, bytes);
  const std::byte* source = place_of(from, bytes);
  if (target == nullptr || source == nullptr) return cudaErrorInvalidValue;
  ++operations;
  std::memmove(target, source, bytes);
  memory.sign(reinterpret_cast<Address>(to), bytes, 0);
  if (target == to && source != from) work.bytes_to_host += bytes;
  return cudaSuccess;
}

cudaError_t Host::fill(void* to, int byte, std::size_t bytes) {
  if (bytes == 0) return cudaSuccess;
  std::byte* target = memory.find(reinterpret_cast<Address>(to), bytes);
  if (target == nullptr) return cudaErrorInvalidValue;
  ++operations;
  std::memset(target, byte, bytes);
  memory.sign(reinterpret_cast<Address>(to), bytes, 0);
  return cudaSuccess;
}

}  // namespace clinic::simulator
