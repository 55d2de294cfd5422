#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kSatellites = 32;  ///< Satellites in the constellation, each with its own code.
constexpr int kChips = 1023;     ///< Chips in a code.
constexpr int kChannels = 8;     ///< Satellites that are tracked at once.
constexpr int kIntervalLength = 16384;  ///< Samples in a millisecond.
constexpr int kChipBits = 22;           ///< A code phase counts chips in units of 2^-22.

/// The two oscillators of one channel, as they stand at the start of an interval.
struct Channel {
  int satellite;             ///< From 0 to `kSatellites - 1`.
  std::uint32_t code_phase;  ///< Below `kChips << kChipBits`.
  std::uint32_t code_step;   ///< Added for each sample. From 261,800 to 262,000: under 1/16 chip.
  std::uint32_t carrier_phase;  ///< A whole turn is 2^32.
  std::uint32_t carrier_step;   ///< Added for each sample. Any value.
};

/// What a channel's tracking loops need from an interval.
struct alignas(16) Sums {
  int early_i;
  int early_q;
  int prompt_i;
  int prompt_q;
};

/// A GPS receiver's correlator. For sample `k` of an interval, and each channel, in exact integers:
///
///     level  = 2 * sample - 3
///     octant = (carrier_phase + k * carrier_step) % 2^32 >> 29
///     i      = level * {2, 1, -1, -2, -2, -1, 1, 2}[octant]
///     q      = level * {1, 2, 2, 1, -1, -2, -2, -1}[octant]
///     phase  = code_phase + k * code_step
///     prompt = code[(phase >> kChipBits) % kChips]
///     early  = code[((phase + half a chip) >> kChipBits) % kChips]
///
/// `Sums` holds `early * i`, `early * q`, `prompt * i` and `prompt * q`, summed over the interval.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const std::uint8_t* samples;  ///< `kIntervalLength` for each interval, each from 0 to 3.
  const std::int8_t* codes;     ///< `kChips` for each satellite, each 1 or -1.
  const Channel* channels;      ///< `kChannels` for each interval.
  Sums* sums;                   ///< As many as there are channels, in the same order.
  unsigned intervals;           ///< From 0 to 4096.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
