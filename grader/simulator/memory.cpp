#include "simulator/memory.h"

#include <fmt/format.h>

#include <algorithm>

namespace clinic::simulator {
namespace {

constexpr std::size_t kMostSlots = std::size_t{1} << 20;
/// So many released slots stay empty, so that a use after free finds nothing there.
constexpr std::size_t kQuarantine = 4096;
constexpr std::size_t kPageBytes = 4096;

}  // namespace

Address Memory::allocate(std::size_t bytes) {
  if (bytes >= kMiddle || (slots_.size() == kMostSlots && released_.size() <= kQuarantine))
    return 0;
  Allocation allocation;
  allocation.bytes = bytes;
  allocation.data.reset(static_cast<std::byte*>(std::calloc(bytes + 1, 1)));
  allocation.writers.reset(static_cast<int*>(std::calloc((bytes / 4) + 1, sizeof(int))));
  if (!allocation.data || !allocation.writers) return 0;

  std::size_t slot = slots_.size();
  if (released_.size() > kQuarantine) {
    slot = released_.front();
    released_.pop_front();
  } else {
    slots_.emplace_back();
  }
  slots_[slot] = std::move(allocation);
  return kGlobalWindow + (slot << kSlotBits) + kMiddle;
}

void* Memory::pin(std::size_t bytes) {
  if (bytes >= kMiddle) return nullptr;
  void* data = std::aligned_alloc(kPageBytes, ((bytes / kPageBytes) + 1) * kPageBytes);
  if (data == nullptr) return nullptr;
  Allocation& allocation = pinned_[reinterpret_cast<Address>(data)];
  allocation.data.reset(static_cast<std::byte*>(data));
  allocation.bytes = bytes;
  return data;
}

bool Memory::release(Address address) {
  if (around(address) == nullptr || offset_of(address) != 0) return pinned_.erase(address) > 0;
  slots_[slot_of(address)] = {};
  released_.push_back(slot_of(address));
  return true;
}

Address Memory::allocate_on_heap(std::size_t bytes) {
  const Address address =
      heap_used_ <= heap_bytes && bytes <= heap_bytes - heap_used_ ? allocate(bytes) : 0;
  if (address == 0) return 0;
  slots_[slot_of(address)].on_heap = true;
  heap_used_ += bytes;
  return address;
}

bool Memory::release_from_heap(Address address) {
  const Allocation* allocation = around(address);
  if (allocation == nullptr || !allocation->on_heap || offset_of(address) != 0) return false;
  heap_used_ -= allocation->bytes;
  return release(address);
}

std::byte* Memory::find_pinned(Address address, std::size_t bytes) const {
  const auto above = pinned_.upper_bound(address);
  if (above == pinned_.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(above);
  const std::size_t offset = address - start;
  const bool fits = offset <= allocation.bytes && bytes <= allocation.bytes - offset;
  return fits ? allocation.data.get() + offset : nullptr;
}

std::string Memory::describe_miss(Address address) const {
  const Allocation* allocation = around(address);
  if (allocation == nullptr) {
    if (slot_of(address) < slots_.size()) return "in a buffer that was freed";
    return fmt::format("at {:#x}, which is not device memory", address);
  }
  return fmt::format("at offset {} of a buffer of {} byte{}",
                     static_cast<std::int64_t>(offset_of(address)), allocation->bytes,
                     allocation->bytes == 1 ? "" : "s");
}

void Memory::sign(Address address, std::size_t bytes, int line) {
  if (const Allocation* allocation = around(address))
    std::fill_n(allocation->writers.get() + (offset_of(address) / 4), (bytes + 3) / 4, line);
}

int Memory::writer_of(Address address) const {
  const Allocation* allocation = around(address);
  if (allocation == nullptr || offset_of(address) >= allocation->bytes) return 0;
  return allocation->writers.get()[offset_of(address) / 4];
}

}  // namespace clinic::simulator
