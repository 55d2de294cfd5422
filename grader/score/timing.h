#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/device.h"

namespace clinic {

struct Measurement {
  double seconds = 0;    ///< As a rule, the median.
  double precision = 0;  ///< How far the true value may lie from it, as a share of it.
  std::size_t samples = 0;
};

/// Everything that was timed in one grading, interleaved on one GPU.
struct Timing {
  static constexpr const char* kPlainCure = "plain";
  static constexpr const char* kReference = "reference";

  std::size_t size = 0;
  double bytes = 0;         ///< The fewest that the problem must move.
  double operations = 0;    ///< The fewest floating-point operations.
  std::string unit;         ///< The arithmetic unit that does most of the work,
  double instructions = 0;  ///< and the fewest that it must execute, counted for each thread.
  Measurement learner;
  Measurement baseline;
  std::map<std::string, Measurement> peers;  ///< The plain cure and the reference, if at hand.
  bool in_cache = false;                     ///< The data was in L2 when each call began.
  std::size_t l2_bytes = 0;                  ///< The card's.
  double cycles_per_second = 0;              ///< Of all the card's SMs together.
  double copy_bytes_per_second = 0;          ///< Read plus written, in L2 if the problem is.
  double peak_operations_per_second = 0;     ///< The card's rating in single precision.
  double host_seconds = 0;                   ///< By the judge's clock, beyond the GPU time.
  double host_allowance = 0;
  double stolen_share = 0;  ///< Of the GPU's time, by other processes.
  bool approximate = false;
  std::vector<Launch> launches;
};

}  // namespace clinic
