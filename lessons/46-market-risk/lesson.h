#pragma once

#include <cuda_runtime.h>

#include <cstdint>

constexpr int kFactors = 32;
constexpr int kDesks = 3;
constexpr int kOptions = 16;  ///< That one desk holds on one factor.
constexpr int kMostSteps = 256;
constexpr float kFloor = 0.75F;

/// What one step adds to a level x. d is the factor's drift, and s is the step's shock.
enum class Model : std::uint8_t {
  additive,            ///< `d + s`
  proportional,        ///< `x * (d + s)`
  reverting,           ///< `d * (1 - x) + s`
  reverting_in_scale,  ///< `d * (1 - x) + x * s`
  logistic,            ///< `x * (d * (1 - x) + s)`
  floored,             ///< `d + s`, but x then rises to kFloor if it is lower.
};

/// A price or a rate, as a share of its usual value.
struct alignas(16) Factor {
  Model model;
  float start;       ///< From 0.75 to 1.25.
  float drift;       ///< From 0 to 0.002.
  float volatility;  ///< From 0 to 0.02.
};

/// It is worth `quantity * max(level - strike, 0)`.
struct alignas(8) Option {
  float strike;    ///< From 0.5 to 1.5.
  float quantity;  ///< From -1 to 1.
};

/// Simulates the market, and values each trading desk's options in each scenario.
///
/// In each scenario, each factor takes `steps` steps from its start. Steps 4g to 4g + 3 use the
/// four words that Philox4x32-10 gives for the counter {scenario, factor, g, 0} and the key `seed`,
/// in order. A step's shock is `volatility * sqrt(3) * word / 2^31`, where the word is read as a
/// signed integer.
///
/// A desk's value is the sum of its options' values at the final levels. Its shortfall is the mean,
/// over all scenarios, of `max(limit - value, 0)`, and is 0 if there are none.
///
/// Single precision is enough, and sums may be in any order. The buffers are in device memory, are
/// 256-byte aligned and do not overlap.
struct Args {
  const Factor* factors;  ///< `[kFactors]`, with any models in any order.
  const Option* options;  ///< `[kDesks][kOptions][kFactors]`
  const float* limits;    ///< `[kDesks]`, from -100 to 100.
  float* levels;          ///< `[scenarios][kFactors]` results: the final levels.
  float* values;          ///< `[kDesks][scenarios]` results.
  float* shortfalls;      ///< `[kDesks]` results.
  int scenarios;          ///< From 0 to 2^17.
  int steps;              ///< A multiple of 4, from 4 to kMostSteps.
  uint2 seed;
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
