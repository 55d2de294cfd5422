#pragma once

#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "protocol/device.h"

namespace clinic::simulator {

// No generic address is a valid one on the host, so host code that follows one crashes, as it would
// with a real GPU.
constexpr Address kGlobalWindow = Address{1} << 56;
constexpr Address kSharedWindow = Address{2} << 56;
constexpr Address kLocalWindow = Address{3} << 56;

constexpr Address window_of(Address address) { return address >> 56 << 56; }

/// A linear texture.
struct Texture {
  Address address = 0;
  std::size_t bytes = 0;
  unsigned channels = 1;
  unsigned channel_bytes = 4;
  bool is_signed = false;
  bool is_normalised = false;
};

/// Global and constant memory. Allocations lie gigabytes apart, so no overrun reaches a neighbour.
class Memory {
 public:
  /// Zeroed, or 0 if there is no room.
  Address allocate(std::size_t bytes);
  /// Host memory that kernels may use as well.
  void* pin(std::size_t bytes);
  /// False unless either gave this address.
  bool release(Address address);

  /// What malloc and free do in a kernel.
  Address allocate_on_heap(std::size_t bytes);
  bool release_from_heap(Address address);

  /// Null unless the bytes lie within one allocation.
  [[nodiscard]] std::byte* find(Address address, std::size_t bytes) const {
    const Allocation* allocation = around(address);
    if (allocation == nullptr) return find_pinned(address, bytes);
    const std::size_t offset = offset_of(address);
    const bool fits = offset <= allocation->bytes && bytes <= allocation->bytes - offset;
    return fits ? allocation->data.get() + offset : nullptr;
  }

  /// Where an address lies that find() refused: "at offset 68 of a buffer of 64 bytes".
  [[nodiscard]] std::string describe_miss(Address address) const;

  /// Remembers which line wrote bytes that find() accepted; 0 for none of the learner's.
  void sign(Address address, std::size_t bytes, int line);
  [[nodiscard]] int writer_of(Address address) const;

  std::size_t heap_bytes = std::size_t{8} << 20;
  std::map<std::uint64_t, Texture> textures;

 private:
  static constexpr unsigned kSlotBits = 36;
  /// Where an allocation starts in its slot, so that an underrun stays in the slot too.
  static constexpr Address kMiddle = Address{1} << (kSlotBits - 1);

  /// From calloc, whose pages cost nothing until they are touched.
  struct Free {
    void operator()(void* data) const { std::free(data); }
  };
  struct Allocation {
    std::unique_ptr<std::byte, Free> data;
    std::unique_ptr<int, Free> writers;  ///< One for each four bytes.
    std::size_t bytes = 0;
    bool on_heap = false;
  };

  static std::size_t slot_of(Address address) { return (address - kGlobalWindow) >> kSlotBits; }
  static std::size_t offset_of(Address address) { return (address % (2 * kMiddle)) - kMiddle; }

  [[nodiscard]] const Allocation* around(Address address) const {
    const std::size_t slot = slot_of(address);
    return slot < slots_.size() && slots_[slot].data ? &slots_[slot] : nullptr;
  }
  [[nodiscard]] std::byte* find_pinned(Address address, std::size_t bytes) const;

  std::vector<Allocation> slots_;
  std::deque<std::size_t> released_;
  std::map<Address, Allocation> pinned_;
  std::size_t heap_used_ = 0;
};

}  // namespace clinic::simulator
