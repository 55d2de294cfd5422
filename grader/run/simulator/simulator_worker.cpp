// The worker that runs a module's PTX on the CPU.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <set>

#include "simulator/call_counter.h"
#include "simulator/faults.h"
#include "simulator/host.h"
#include "simulator/whole_program.h"
#include "worker/modules.h"
#include "worker/serve.h"

namespace clinic::simulator {
namespace {

/// Null for an address on the device.
std::byte* on_host(Address address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return window_of(address) == 0 ? reinterpret_cast<std::byte*>(address) : nullptr;
}

class SimulatedDevice final : public Device {
 public:
  Card describe() override {
    return {.name = "simulator", .uuid = "", .driver = "", .multiprocessors = kMultiprocessors};
  }

  Session open(const OpenOptions& options) override {
    if (options.heap_bytes > 0) host_->memory.heap_bytes = options.heap_bytes;
    if (options.count) {
      counter_.emplace(!options.count_whole);
      host_->counts_every_block = options.count_whole;
      host_->on_launch = [this](const Kernel& kernel, const Shape& shape, const auto& run) {
        counter_->add(kernel.name, shape.blocks() * shape.threads(), run);
      };
    }
    options_ = options;
    return {};
  }

  /// The image is a shared object, a zero byte, and its PTX.
  void load(std::span<const std::byte> image) override {
    const std::string_view text(reinterpret_cast<const char*>(image.data()), image.size());
    check_imports(image);
    host_->programs.emplace_back(text.substr(text.rfind('\0') + 1), host_->memory);
    host_->run([this, image] { modules_.load(image); });
    settle();
  }

  Address allocate(std::size_t bytes, clinic::Memory memory) override {
    constexpr std::size_t kPage = 4096;
    const std::scoped_lock lock(host_->mutex);
    const bool is_pageable = memory == clinic::Memory::pageable;
    Address address = 0;
    if (memory == clinic::Memory::device) {
      address = host_->memory.allocate(bytes);
    } else {
      address = reinterpret_cast<Address>(
          is_pageable ? std::aligned_alloc(kPage, ((bytes / kPage) + 1) * kPage)
                      : host_->memory.pin(bytes));
    }
    if (address == 0) throw unsupported("so large a buffer");
    if (is_pageable) {
      pageable_.insert(address);
    } else {
      place_of(address, 0).region->is_lessons = true;
    }
    return address;
  }

  void release(Address address) override {
    const std::scoped_lock lock(host_->mutex);
    host_->memory.release(address);
    if (pageable_.erase(address) > 0) std::free(on_host(address));
  }

  bool is_registered(Address address) override {
    const std::scoped_lock lock(host_->mutex);
    return static_cast<bool>(host_->memory.place_of(address, 1));
  }

  void fill(Address address, std::size_t count, const Pattern& pattern) override {
    if (std::byte* data = on_host(address)) {
      for (std::size_t i = 0; i < count; ++i) pattern.store(data, i);
      return;
    }
    const auto [region, offset] = place_of(address, count * pattern.element_bytes);
    Region::Fill whole{offset, count * pattern.element_bytes};
    if (pattern.is_poison) {
      whole.source = Source::output;
      region->poison = static_cast<std::uint32_t>(pattern.low);
    }
    if (options_.sample && offset % pattern.element_bytes == 0) {
      whole.values = pattern;
    } else {
      std::byte* values = region->values(offset, whole.bytes);
      for (std::size_t i = 0; i < count; ++i) pattern.store(values, i);
    }
    region->fill(whole);
  }

  void upload(Address address, std::span<const std::byte> bytes) override {
    if (std::byte* data = on_host(address)) {
      std::ranges::copy(bytes, data);
      return;
    }
    const auto [region, offset] = place_of(address, bytes.size());
    std::ranges::copy(bytes, region->values(offset, bytes.size()));
    region->fill({offset, bytes.size()});
  }

  void download(Address address, std::span<std::byte> bytes) override {
    if (const std::byte* data = on_host(address)) {
      std::copy_n(data, bytes.size(), bytes.data());
      return;
    }
    const auto [region, offset] = place_of(address, bytes.size());
    if (!host_->programs.empty())
      expect_defined_result(host_->memory, address, bytes.size(),
                            host_->programs.back().file_name());
    std::copy_n(region->values(offset, bytes.size()), bytes.size(), bytes.data());
  }

  std::size_t settle() override {
    const std::scoped_lock lock(host_->mutex);
    return std::exchange(host_->operations, 0);
  }

  Work solve(std::size_t module, std::span<const std::byte> args) override {
    host_->work = {};
    host_->set_limits(options_.call_seconds, options_.sample);
    host_->run([this, module, args] {
      modules_.solve(module, args, stream_);
      // As a GPU's worker does. It fails if a stream is still being captured.
      if (cudaPeekAtLastError() == cudaSuccess) cudaDeviceSynchronize();
    });
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      if (!host_->last_refusal.empty())
        throw DeviceError("a launch was refused: " + host_->last_refusal, Cause::launch_refused);
      throw DeviceError(std::string("a launch or CUDA call failed: ") + cudaGetErrorString(error) +
                        " (" + cudaGetErrorName(error) + ")");
    }
    const std::scoped_lock lock(host_->mutex);
    settle();
    return host_->work;
  }

  int writer_of(Address address) override { return host_->memory.writer_of(address); }
  CallCounts counts() override { return counter_.value().counts(); }

  void flush_cache() override { throw unsupported("timing"); }
  Work copy(Address, Address, std::size_t) override { throw unsupported("timing"); }
  Work copy_both_ways(const LinkCopy&, const LinkCopy&) override { throw unsupported("timing"); }
  double stolen_share() override { throw unsupported("timing"); }

 private:
  Place place_of(Address address, std::size_t bytes) {
    const std::scoped_lock lock(host_->mutex);
    const Place place = host_->memory.place_of(address, bytes);
    if (!place) throw DeviceError("one of the lesson's buffers was freed");
    return place;
  }

  Host* host_ = &Host::instance();
  OpenOptions options_;
  std::optional<CallCounter> counter_;
  std::set<Address> pageable_;
  /// As on a GPU, it is not the default stream, and waits for that one.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* stream_ = reinterpret_cast<void*>(host_->memory.streams.create());
  Modules modules_;
};

}  // namespace
}  // namespace clinic::simulator

int main(int argc, char** argv) {
  if (argc > 1) return clinic::simulator::run_main({argv + 1, argv + argc});
  clinic::simulator::SimulatedDevice device;
  clinic::serve(device);
}
