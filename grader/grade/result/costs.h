#pragma once

#include <string>

#include "result/timing.h"

// What a lesson's starter and plain cure cost on one card, and what follows for other cards.

namespace clinic {

/// What a launch takes besides its work. It is where an H200's times for small copies in L2 would
/// meet a size of 0.
constexpr double kLaunchSeconds = 1.5e-6;

/// Of one call of solve().
struct KernelCost {
  double cycles = 0;  ///< That an SM was held for, summed over the SMs that had a block.
  double dram_bytes = 0;
  std::size_t multiprocessors = 0;  ///< That had a block.
  double other_seconds = 0;         ///< As in Measurement.
};

/// A card's nominal figures.
struct CardFigures {
  const char* name;
  std::size_t multiprocessors;
  double clock_hertz;
  double copy_bytes_per_second;
  std::size_t l2_bytes;
  int architecture;
  double tensor_lanes;  ///< An SM's multiply-adds a cycle, of halves into single precision.
  double link_bytes_per_second;  ///< In each direction.
};

struct Costs {
  std::string gpu;  ///< Where they were measured.
  std::size_t multiprocessors = 0;
  double unit_lanes = 0;  ///< As in Timing.
  double bytes = 0;       ///< Of the problem. Costs grow in proportion to it.
  bool in_cache = false;
  /// By Nsight Compute. If not, each kernel is taken to use all SMs and move the fewest bytes.
  bool counted = false;
  KernelCost starter;
  KernelCost plain;
  double operations = 0;    ///< Of the problem. If it has any, cycles grow with them instead.
  double link_seconds = 0;  ///< As in Timing.
  double tensor_instructions = 0;  ///< Of the problem, if the cure is to use tensor cores.
  double link_bytes = 0;           ///< As in Timing.

  /// The time of `starter` or `plain`, calculated for a card that is not at hand.
  [[nodiscard]] double seconds_on(const CardFigures& card, const KernelCost& cost) const;

  /// The plain cure's speedup, calculated for a card that is not at hand.
  [[nodiscard]] double speedup_on(const CardFigures& card) const;

  /// A low estimate of the plain cure's speedup, on the card that has timed this baseline and copy.
  [[nodiscard]] double speedup_beside(const Timing& timing) const;
};

}  // namespace clinic
