#pragma once

#include "check/station.h"
#include "support/files.h"

namespace clinic {

/// A compiled kernel, made ready for the simulator.
class Simulation {
 public:
  static constexpr Capacity kCapacity{.multiprocessors = 4, .bytes = std::size_t{4} << 20};

  Simulation(const Station& station, const Lesson& lesson, const fs::path& module,
             std::uint64_t seed);

  /// The cases that are small enough.
  [[nodiscard]] CasesReport run_cases(bool zero_outputs = false) const;

  /// One unchecked call at a small benchmark's size, with its `counts`.
  [[nodiscard]] CasesReport count(const Capacity& capacity = kCapacity) const;

 private:
  ScratchFolder scratch_;
  fs::path judge_;
  CasesJob job_;
};

}  // namespace clinic
