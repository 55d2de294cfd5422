#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "protocol/device.h"

namespace clinic {

class RemoteDevice;

/// A stretch of a buffer's elements.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// An array of any element type in a worker, with a guard band of poison on either side.
struct Buffer {
  static constexpr std::size_t kGuardBytes = 4096;

  std::string name;
  std::size_t count = 0;
  std::size_t element_bytes = 0;
  bool holds_narrow_reals = false;
  bool read_only = false;
  Memory memory = Memory::device;
  std::optional<Pattern> pattern;  ///< The first contents are this pattern,
  std::vector<std::byte> values;   ///< or these bytes, or else poison.

  Address address = 0;
  std::size_t guard_bytes = 0;
  std::uint32_t poison = 0;

  [[nodiscard]] std::size_t bytes() const { return count * element_bytes; }

  /// Writes the first contents, and the guard bands if anyone is to look at them.
  void prepare(Device& device, bool with_guards) const;

  /// The bytes of each window.
  [[nodiscard]] std::vector<std::vector<std::byte>> download(
      RemoteDevice& device, const std::vector<Window>& windows) const;

  /// Whether these bytes, found `offset` bytes into the buffer, are still the poison.
  [[nodiscard]] bool is_poison(std::size_t offset, std::span<const std::byte> found) const;

  /// Says where something wrote outside the buffer, if it did.
  [[nodiscard]] std::optional<std::string> guard_damage(RemoteDevice& device) const;

  /// The first element in the windows that no longer holds its first contents.
  [[nodiscard]] std::optional<std::size_t> first_change(RemoteDevice& device,
                                                        const std::vector<Window>& windows) const;
};

/// A word that reads as NaN both as a float and, twice over, as a double.
constexpr std::uint32_t poison_word(std::uint32_t salt) { return 0x7ff58181 | (salt & 0x7e7e); }

/// The same for each half of the word, in half precision and as a bfloat16.
constexpr std::uint32_t narrow_poison_word(std::uint32_t salt) {
  return 0x10001 * (0x7f81 | (salt & 0x7e));
}

}  // namespace clinic
