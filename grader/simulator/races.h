#pragma once

#include <optional>
#include <vector>

#include "simulator/kernel.h"

namespace clinic::simulator {

enum class Use : std::uint8_t { read, write, atomic };

/// Finds two accesses to a block's shared memory, at least one a write, that nothing orders.
class RaceDetector {
 public:
  static constexpr std::size_t kBytesACell = 48;

  struct Access {
    std::uint64_t time = 0;
    int line = 0;
    std::uint16_t thread = 0;
    Use use = Use::read;
  };

  /// @param grain the narrowest access that there will be
  RaceDetector(std::size_t bytes, unsigned grain, std::size_t warps);

  /// The earlier access that this one races with, if any.
  /// @param changes false for a write of what is there already, which no other write can spoil
  std::optional<Access> observe(Access access, std::size_t offset, unsigned bytes, bool changes);

  void synchronise_block() { block_synchronised_ = now_++; }
  void synchronise_lanes(std::size_t warp, Mask lanes);
  /// A fence or a lock's atomic may hand a thread's earlier accesses on to any other thread.
  void release(std::size_t warp, Mask lanes);

 private:
  struct Cell {
    Access write;
    Access read;
    Access other_read;  ///< Another thread's, and from another warp if there was one.
  };
  static_assert(sizeof(Cell) == kBytesACell);
  struct WarpClocks {
    std::uint64_t all = 0;
    std::array<Lanes, kLanes> seen{};  ///< By each lane, up to when it has seen each other's work.
    Lanes released{};
  };

  [[nodiscard]] bool is_ordered(const Access& earlier, unsigned thread) const;

  unsigned grain_;
  std::vector<Cell> cells_;
  std::vector<WarpClocks> warps_;
  std::uint64_t now_ = 1;
  std::uint64_t block_synchronised_ = 0;
};

}  // namespace clinic::simulator
