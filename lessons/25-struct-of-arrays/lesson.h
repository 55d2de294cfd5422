#pragma once

#include <cuda_runtime.h>

#include <cstdint>

constexpr int kPacket = 512;  ///< How many neighbouring channels a packet covers.
constexpr int kGroup = 32;    ///< A packet's first channel is a multiple of this.

/// A constant that was measured, and how.
struct Estimate {
  float value;  ///< From -100 to 100.
  float error, lowest, highest;
  double time;
  int run, samples;
};

/// One channel of a particle detector.
struct Channel {
  Estimate pedestal, gain, curvature;
  float x, y, z, area;
  int crate, board, chip, pin;
};
static_assert(sizeof(Channel) == 128);

/// Turns a detector's raw readings into energies. For each packet, and each `j < kPacket`:
///
///     i           = kPacket * packet + j
///     channel     = channels[kGroup * groups[packet] + j]
///     signal      = readings[i] - channel.pedestal.value
///     energies[i] = signal * (channel.gain.value + channel.curvature.value * signal)
///
/// Single precision is enough. Every call brings new channels.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap. `energies` and
/// `scratch` hold arbitrary values at first.
struct Args {
  const Channel* channels;        ///< `channel_count` records.
  const int* groups;              ///< `n` values, in no order. All channels of each packet exist.
  const std::uint16_t* readings;  ///< `n` rows of kPacket.
  float* energies;                ///< `n` rows of kPacket.
  void* scratch;                  ///< `32 * channel_count` bytes, for any use.
  int channel_count;              ///< From kPacket to 2^20. The timed problem has 8192.
  int n;                          ///< The number of packets, from 0 to 2^18.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
