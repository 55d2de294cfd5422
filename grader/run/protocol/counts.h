#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clinic {

/// What the simulator counted for the instructions of one kind on one source line.
struct Tally {
  int line = 0;
  /// As the hardware names loads and stores: LDG, STS, LDL. Else PTX's name, and then the bits of
  /// each constant operand, as in "mul.f32 3f22f983".
  std::string opcode;
  int bits = 0;  ///< That each lane moves.
  double executed = 0;
  double lanes = 0;
  double sectors = 0;
  double ideal_sectors = 0;
  double wavefronts = 0;
  double ideal_wavefronts = 0;
  /// For a store, the requests that overwrote one just before. For an atomic, the lanes that came
  /// to the launch's most wanted address.
  double repeated = 0;
  /// Each lane's address in the most wasteful request, or nothing for a lane that sat it out.
  std::vector<std::optional<std::uint64_t>> example{};
};

/// Atomics on one address are done one at a time, while every SM of a small card waits.
constexpr double kTurnsOfAQueuedAtomic = 16;

/// Of one launch.
struct Counts {
  std::string kernel;
  std::size_t blocks = 0;
  std::vector<Tally> tallies;
  std::string file{};  ///< That the lines are in, without its folder.
  std::size_t threads = 0;
  std::size_t shared_bytes = 0;
  double share = 1;  ///< Of a call's work, for all the launches of this kernel.

  /// Stands in for a time.
  [[nodiscard]] double work() const {
    double turns = 0;
    for (const Tally& each : tallies) {
      turns += (each.executed / 4) + each.sectors + each.wavefronts +
               (each.opcode == "ATOMG" ? kTurnsOfAQueuedAtomic * each.repeated : 0);
    }
    return turns;
  }
};

/// Each kernel's launch with the most instructions, and of those the one with the most first.
using CallCounts = std::vector<Counts>;

}  // namespace clinic
