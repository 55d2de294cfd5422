// The worker that runs a module's PTX on the CPU.

#include <algorithm>
#include <cstring>

#include "simulator/faults.h"
#include "simulator/host.h"
#include "worker/modules.h"
#include "worker/serve.h"

namespace clinic::simulator {
namespace {

/// Well within the judge's own limit, which is left to catch host code that hangs.
constexpr std::chrono::seconds kLongestCall{20};

class SimulatedDevice final : public Device {
 public:
  Card describe() override {
    return {
        .name = "simulator", .uuid = "", .driver = "", .multiprocessors = Host::kMultiprocessors};
  }

  Session open(const OpenOptions& options) override {
    if (options.heap_bytes > 0) host_->memory.heap_bytes = options.heap_bytes;
    host_->counts_launches = options.count;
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

  Address allocate(std::size_t bytes) override {
    const std::scoped_lock lock(host_->mutex);
    const Address address = host_->memory.allocate(bytes);
    if (address == 0) throw unsupported("so large a buffer");
    return address;
  }

  void release(Address address) override {
    const std::scoped_lock lock(host_->mutex);
    host_->memory.release(address);
  }

  void fill(Address address, std::size_t count, const Pattern& pattern) override {
    std::byte* place = overwrite(address, count * pattern.element_bytes);
    for (std::size_t i = 0; i < count; ++i) pattern.store(place, i);
  }

  void upload(Address address, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, overwrite(address, bytes.size()));
  }

  void download(Address address, std::span<std::byte> bytes) override {
    std::copy_n(place_of(address, bytes.size()), bytes.size(), bytes.data());
  }

  std::size_t settle() override {
    const std::scoped_lock lock(host_->mutex);
    return std::exchange(host_->operations, 0);
  }

  Work solve(std::size_t module, std::span<const std::byte> args) override {
    host_->work = {};
    host_->patience.until = std::chrono::steady_clock::now() + kLongestCall;
    host_->run([this, module, args] { modules_.solve(module, args, nullptr); });
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      throw DeviceError(std::string("a launch or CUDA call failed: ") + cudaGetErrorString(error) +
                        " (" + cudaGetErrorName(error) + ")");
    }
    const std::scoped_lock lock(host_->mutex);
    settle();
    return host_->work;
  }

  int writer_of(Address address) override { return host_->memory.writer_of(address); }
  Counts counts() override { return host_->counts; }

  void flush_cache() override { throw unsupported("timing"); }
  Work copy(Address, Address, std::size_t) override { throw unsupported("timing"); }
  double stolen_share() override { throw unsupported("timing"); }

 private:
  std::byte* place_of(Address address, std::size_t bytes) {
    const std::scoped_lock lock(host_->mutex);
    std::byte* place = host_->memory.find(address, bytes);
    if (place == nullptr) throw DeviceError("one of the lesson's buffers was freed");
    return place;
  }

  std::byte* overwrite(Address address, std::size_t bytes) {
    std::byte* place = place_of(address, bytes);
    host_->memory.sign(address, bytes, 0);
    return place;
  }

  Host* host_ = &Host::instance();
  Modules modules_;
};

}  // namespace
}  // namespace clinic::simulator

int main() {
  clinic::simulator::SimulatedDevice device;
  clinic::serve(device);
}
