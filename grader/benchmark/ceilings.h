#pragma once

#include <cstdint>

// The interface of ceilings.cu, which a worker loads as it would a lesson's kernel.

constexpr int kThreads = 256;
constexpr int kInstructionsPerThread = 32768;

enum class Unit : std::uint8_t { fp32, fp64, int32, dp4a };

struct Args {
  Unit unit;
  unsigned blocks;
  int one;  ///< Always 1, which the compiler must not know.
};
