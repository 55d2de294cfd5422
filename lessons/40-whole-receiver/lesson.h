#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kSatellites = 32;  ///< Satellites in the constellation, each with its own code.
constexpr int kChips = 1023;     ///< Chips in a code.
constexpr int kChannels = 4;     ///< Satellites that are tracked at once.
constexpr int kChipBits = 22;    ///< A code phase counts chips in units of 2^-22.
constexpr int kIntervalLength = 16384;  ///< Samples in a millisecond.
constexpr int kSamplesPerWord = 16;
constexpr int kIntervalWords = kIntervalLength / kSamplesPerWord;
constexpr int kMostIntervals = 8192;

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

/// Correlates a GPS recording, as the radio wrote it: two bits a sample, a sign above a magnitude.
/// For sample `k` of an interval, and each channel, in exact integers:
///
///     bits   = word[k / 16] >> 2 * (k % 16) & 3
///     level  = {1, 3, -1, -3}[bits]
///     octant = (carrier_phase + k * carrier_step) % 2^32 >> 29
///     i      = level * {2, 1, -1, -2, -2, -1, 1, 2}[octant]
///     q      = level * {1, 2, 2, 1, -1, -2, -2, -1}[octant]
///     phase  = code_phase + k * code_step
///     prompt = code[(phase >> kChipBits) % kChips]
///     early  = code[((phase + half a chip) >> kChipBits) % kChips]
///
/// `Sums` holds `early * i`, `early * q`, `prompt * i` and `prompt * q`, summed over the interval.
///
/// The buffers are in pinned host memory, are 256-byte aligned and do not overlap. Their addresses
/// and their contents, the codes too, change from call to call. The inputs are ready when `solve`
/// is called.
struct Args {
  const std::uint32_t* recording;  ///< `kIntervalWords` for each interval.
  const std::int8_t* codes;        ///< `kChips` for each satellite, each 1 or -1.
  const Channel* channels;         ///< `kChannels` for each interval.
  Sums* sums;                      ///< As many as there are channels, in the same order.
  int intervals;                   ///< From 0 to kMostIntervals.
};

/// Starts the work, on `stream` or on streams of its own. It need not wait for it: the caller waits
/// until the device is idle. It may keep buffers and streams for later calls, in static variables.
void solve(const Args& args, cudaStream_t stream);
