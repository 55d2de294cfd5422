// A worker over host memory, by which the grader and the judge are tested with no GPU. Its modules
// are plain host code, and they say through global variables what a GPU would have recorded.
// CUDA_VISIBLE_DEVICES lists its cards. One named "other..." is of another model, and one named by
// a path breaks once that file exists. Only one named "large" has room for a batch's workers.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "worker/modules.h"
#include "worker/serve.h"

namespace clinic {
namespace {

constexpr double kCopyBytesPerSecond = 1e11;
constexpr double kLinkBytesPerSecond = 1e10;

void* pointer(Address address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class HostDevice final : public Device {
 public:
  Card describe() override {
    if (card_.empty()) throw DeviceError("no GPU is visible");
    return {.name = card_.starts_with("other") ? "Other memory" : "Host memory",
            .uuid = "host-" + std::to_string(::getuid()) + "-" +
                    std::to_string(std::hash<std::string>()(card_)),
            .driver = "none",
            .architecture = 75,
            .multiprocessors = 1,
            .clock_hertz = 1'000'000'000,
            .memory_bytes = std::size_t{16} << 30,
            .runtime_major = CLINIC_CUDA_MAJOR,
            .visible_cards = 1 + static_cast<std::size_t>(std::ranges::count(visible_, ','))};
  }
  Session open(const OpenOptions& options) override {
    has_stacks_ = !options.drop_stacks;
    return {.traced = options.trace};
  }
  std::size_t free_bytes() override { return std::size_t{card_ == "large" ? 16384U : 5U} << 20; }
  void load(std::span<const std::byte> image) override {
    modules_.load(image);
    loaded_ = true;
  }

  Address allocate(std::size_t bytes, Memory) override {
    return reinterpret_cast<Address>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  }
  void release(Address address) override { std::free(pointer(address)); }
  bool is_registered(Address) override { return told(0, "registered") > 0; }
  void fill(Address address, std::size_t count, const Pattern& pattern) override {
    for (std::size_t i = 0; i < count; ++i) pattern.store(pointer(address), i);
  }
  void upload(Address address, std::span<const std::byte> bytes) override {
    std::memcpy(pointer(address), bytes.data(), bytes.size());
  }
  void download(Address address, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), pointer(address), bytes.size());
  }

  std::size_t settle() override { return static_cast<std::size_t>(told(0, "stray_operations")); }
  void flush_cache() override {}

  Work solve(std::size_t module, std::span<const std::byte> args) override {
    if (card_.starts_with('/') && ::access(card_.c_str(), F_OK) == 0) {
      throw DeviceError("a kernel failed: the card has fallen off the bus", Cause::kernel_fault);
    }
    modules_.solve(module, args, nullptr);
    if (told(module, "refused") > 0)
      throw DeviceError("a launch or CUDA call failed: invalid argument", Cause::launch_refused);
    Work work;
    // Slower without stacks, so that a test sees it if such a worker is timed.
    work.gpu_seconds = told(module, "gpu_seconds") * (has_stacks_ ? 1 : 2);
    work.launch_count = static_cast<std::size_t>(told(module, "launches"));
    Launch launch;
    launch.grid = {1, static_cast<int>(told(module, "blocks")), 1};
    launch.block = {32, 4, 1};
    work.launches.assign(work.launch_count, launch);
    work.bytes_to_host = static_cast<std::size_t>(told(module, "bytes_to_host"));
    work.kernel_seconds = work.gpu_seconds - told(module, "copy_seconds");
    work.wall_seconds = work.gpu_seconds + told(module, "gap_seconds");
    return work;
  }
  Work copy(Address to, Address from, std::size_t bytes) override {
    std::memcpy(pointer(to), pointer(from), bytes);
    Work work;
    work.gpu_seconds = work.wall_seconds = 2 * static_cast<double>(bytes) / kCopyBytesPerSecond;
    return work;
  }
  Work copy_both_ways(const LinkCopy& in, const LinkCopy& out) override {
    Work work;
    work.gpu_seconds = work.wall_seconds =
        static_cast<double>(std::max(in.bytes, out.bytes)) / kLinkBytesPerSecond;
    return work;
  }
  double stolen_share() override { return told(0, "stolen_share"); }

 private:
  double told(std::size_t module, const char* variable) const {
    const void* value = loaded_ ? modules_.find(module, variable) : nullptr;
    return value != nullptr ? *static_cast<const double*>(value) : 0;
  }

  const char* listed_ = std::getenv("CUDA_VISIBLE_DEVICES");
  std::string visible_ = listed_ != nullptr ? listed_ : "0";
  std::string card_ = visible_.substr(0, visible_.find(','));
  Modules modules_;
  bool loaded_ = false;
  bool has_stacks_ = true;
};

}  // namespace
}  // namespace clinic

int main() {
  clinic::HostDevice device;
  clinic::serve(device);
}
