#pragma once

#include <cstdint>

// The interface of ceilings.cu, which a worker loads as it would a lesson's kernel.

constexpr int kThreads = 256;
constexpr int kInstructionsPerThread = 32768;

/// Unit::mma counts multiply-adds. A warp's product of 16 by 8 by 16 has 64 for each thread.
constexpr int kMmaProductsPerWarp = 8192;
constexpr int kMmaMultiplyAddsPerThread = kMmaProductsPerWarp * 64;

/// So does Unit::wgmma. A warpgroup's product of 64 by 64 by 16 has 512 for each thread. Unless
/// the file is compiled for sm_90a, that unit's kernel fails.
constexpr int kWgmmaProductsPerWarpgroup = 1024;
constexpr int kWgmmaMultiplyAddsPerThread = kWgmmaProductsPerWarpgroup * 512;

enum class Unit : std::uint8_t { fp32, fp64, int32, dp4a, mma, wgmma };

struct Args {
  Unit unit;
  unsigned blocks;
  int one;  ///< Always 1, which the compiler must not know.
};
