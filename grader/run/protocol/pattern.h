#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CLINIC_HOST_DEVICE __host__ __device__
#else
#define CLINIC_HOST_DEVICE
#endif

namespace clinic {

constexpr std::uint64_t kCounterStep = 0x9e3779b97f4a7c15;

/// 64 random bits for each counter value (the SplitMix64 finaliser).
CLINIC_HOST_DEVICE inline std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t bits = key + (counter * kCounterStep);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

CLINIC_HOST_DEVICE inline std::uint32_t bits_of_float(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Drops low bits, rounding to the nearest and ties to even.
CLINIC_HOST_DEVICE inline std::uint32_t without_low_bits(std::uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

/// Of a value within half precision's range.
CLINIC_HOST_DEVICE inline std::uint16_t half_bits_of(float value) {
  constexpr std::uint32_t kExponentGap = (127 - 15) << 23;
  const float size = value < 0 ? -value : value;
  // A subnormal counts in steps of 2^-24, and so do floats from 0.5 to 1.
  const std::uint32_t bits = size < 0x1p-14F
                                 ? bits_of_float(size + 0.5F) - bits_of_float(0.5F)
                                 : without_low_bits(bits_of_float(size) - kExponentGap, 13);
  return static_cast<std::uint16_t>(bits | ((bits_of_float(value) >> 16) & 0x8000));
}

/// A recipe for an array in which each element follows from its index alone. The worker makes the
/// array on the device, and the judge repeats just the elements that it needs, bit for bit.
struct Pattern {
  enum class Kind : std::uint8_t { integer, real, half, bfloat16 };

  Kind kind = Kind::integer;
  std::uint32_t element_bytes = 4;
  std::uint64_t key = 0;
  double low = 0;
  double width = 1;        ///< Integers: how many values, at most 2^32. Reals: exact as a float.
  bool is_poison = false;  ///< It stands for no value, so a kernel must not use it.

  /// The same array less its first elements.
  [[nodiscard]] Pattern starting_at(std::uint64_t index) const {
    return {kind, element_bytes, key + (index * kCounterStep), low, width, is_poison};
  }

  [[nodiscard]] CLINIC_HOST_DEVICE std::int64_t integer_at(std::uint64_t index) const {
    const std::uint64_t step = (random_bits(key, index) >> 32) * static_cast<std::uint64_t>(width);
    return static_cast<std::int64_t>(low) + static_cast<std::int64_t>(step >> 32);
  }

  /// 29 bits times 24 is exact in a double, so a fused multiply-add gives the same result.
  [[nodiscard]] CLINIC_HOST_DEVICE double real_at(std::uint64_t index) const {
    const auto step = static_cast<std::int32_t>(random_bits(key, index) >> 35);
    return low + (step * 0x1p-29 * width);
  }

  /// Of a half or a bfloat16.
  [[nodiscard]] CLINIC_HOST_DEVICE std::uint16_t narrow_bits_at(std::uint64_t index) const {
    const auto value = static_cast<float>(real_at(index));
    return kind == Kind::half
               ? half_bits_of(value)
               : static_cast<std::uint16_t>(without_low_bits(bits_of_float(value), 16));
  }

  CLINIC_HOST_DEVICE void store(void* array, std::uint64_t index) const {
    if (kind == Kind::real && element_bytes == 4) {
      static_cast<float*>(array)[index] = static_cast<float>(real_at(index));
    } else if (kind == Kind::real) {
      static_cast<double*>(array)[index] = real_at(index);
    } else if (kind != Kind::integer) {
      static_cast<std::uint16_t*>(array)[index] = narrow_bits_at(index);
    } else if (element_bytes == 1) {
      static_cast<std::uint8_t*>(array)[index] = static_cast<std::uint8_t>(integer_at(index));
    } else if (element_bytes == 2) {
      static_cast<std::uint16_t*>(array)[index] = static_cast<std::uint16_t>(integer_at(index));
    } else if (element_bytes == 4) {
      static_cast<std::uint32_t*>(array)[index] = static_cast<std::uint32_t>(integer_at(index));
    } else {
      static_cast<std::int64_t*>(array)[index] = integer_at(index);
    }
  }
};

}  // namespace clinic
