#pragma once

#include <chrono>
#include <map>

#include "simulator/block.h"
#include "simulator/decoder.h"

namespace clinic::simulator {

/// How long a launch may go on.
struct Patience {
  /// Operations in which some block must end. A block that takes longer is taken to be endless.
  std::uint64_t operations_a_block = 50'000'000;
  std::chrono::steady_clock::time_point until = std::chrono::steady_clock::time_point::max();

  /// On a slow machine, an endless loop runs out of time before it runs out of operations. It is
  /// told from mere length by the operations before and since the last block's end.
  [[nodiscard]] bool seems_endless(std::uint64_t before, std::uint64_t since) const {
    return since > before && since >= operations_a_block / 10;
  }
};

/// A module's device code and variables.
class Program {
 public:
  Program(std::string_view text, Memory& memory);

  [[nodiscard]] int architecture() const { return ptx_.architecture; }

  /// Decoded at first use.
  const Kernel& kernel(const std::string& name);
  /// 0 if there is none of this name.
  [[nodiscard]] Address variable(const std::string& name) const;

 private:
  void initialise(const Variable& variable);

  Ptx ptx_;
  Memory* memory_;
  Globals globals_;
  std::map<std::string, Kernel> kernels_;
};

/// Runs a kernel to its end, and throws a DeviceError for whatever goes wrong in it.
/// @param arguments a pointer to each, as for cudaLaunchKernel
/// @param counts if not null, it is filled in. A long launch is then cut short, and its counts are
///        scaled up from the blocks that ran.
void launch(const Kernel& kernel, const Shape& shape, const void* const* arguments, Memory& memory,
            const Patience& patience, Counts* counts);

}  // namespace clinic::simulator
