#pragma once

#include <optional>

#include "simulator/counting.h"
#include "simulator/kernel.h"
#include "simulator/memory.h"
#include "simulator/races.h"

namespace clinic::simulator {

using Sides = std::array<unsigned, 3>;

struct Shape {
  Sides grid{1, 1, 1};
  Sides block{1, 1, 1};
  std::size_t dynamic_shared_bytes = 0;

  [[nodiscard]] std::size_t blocks() const { return std::size_t{grid[0]} * grid[1] * grid[2]; }
  [[nodiscard]] std::size_t threads() const { return std::size_t{block[0]} * block[1] * block[2]; }
};

/// What the blocks of one launch have in common.
struct Grid {
  const Kernel* kernel;
  Shape shape;
  Memory* memory;
  Counter* counter;            ///< Null unless the launch is counted.
  std::uint64_t executed = 0;  ///< Operations, by warps.
  std::uint64_t deadline = 0;  ///< If no block has ended by this count, none ever will.
  std::uint64_t clock = 0;
  std::uint64_t changes = 0;  ///< Stores that changed what a lane's memory held.
};

/// Some lanes of a warp, which are at the same operation.
struct Path {
  enum class State : std::uint8_t { ready, yielded, at_rendezvous, at_barrier };

  std::uint32_t next = 0;
  Mask lanes = 0;
  State state = State::ready;
};

class Block;

struct Warp {
  Block* block = nullptr;
  unsigned index = 0;
  std::vector<Lanes> registers;
  std::vector<std::byte> local;  ///< Each lane's in turn.
  std::vector<Path> paths;
  Mask alive = 0;
  /// Since the last barrier.
  const Op* last_store = nullptr;
  Mask last_storers = 0;

  Lanes& operator[](Register at) { return registers[at]; }

  /// Those of these lanes in which a predicate is true.
  [[nodiscard]] Mask where(Register predicate, Mask lanes) const;

  /// Ends the launch, and adds which line and thread did it.
  [[noreturn]] void fail(const Op& op, unsigned lane, Cause cause, const std::string& what,
                         Address address = 0) const;
};

/// A running block. Its warps take turns, each for as long as it can go on.
class Block {
 public:
  explicit Block(Grid& launched);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// Becomes the grid's block of this number, at its first instruction.
  void start(std::size_t number);

  /// Runs until it has ended, which is true, or may be waiting for another block.
  bool run();

  /// A hash of where its lanes are, and of what their registers hold.
  [[nodiscard]] std::size_t fingerprint() const;

  /// Threads that end after a store, while others wait at a barrier and then come to the same
  /// store, have gone round that barrier.
  void note_store(Warp& warp, const Op& op, Mask lanes);

  [[nodiscard]] std::string name_thread(unsigned thread) const;

  Grid* grid;
  std::vector<std::byte> shared;
  RaceDetector races;
  unsigned arrived = 0;   ///< At the barrier that is being left,
  unsigned agreeing = 0;  ///< and of those, how many with a true predicate.

 private:
  [[nodiscard]] const Op& op_at(const Path& path) const { return grid->kernel->ops[path.next]; }
  [[nodiscard]] std::uint64_t special_value(const SpecialRegister& special, unsigned thread) const;

  void run_warp(Warp& warp);
  void follow(Warp& warp, Path path, std::uint32_t rank_limit);
  bool steer(Warp& warp, Path& path, const Op& op, Mask active);
  bool meet(Warp& warp, const Op& op, Mask active);
  void end_lanes(Warp& warp, Mask lanes);
  bool meet_across_paths(Warp& warp);
  void leave_barrier();

  std::vector<Warp> warps_;
  Sides position_{};
  unsigned polls_ = 0;
  const Op* store_before_exit_ = nullptr;
  const Op* store_past_barrier_ = nullptr;
  const Op* missed_barrier_ = nullptr;
};

/// The handler of __syncwarp(), which only waits.
void only_meet(Warp& warp, const Op& op, Mask lanes);

}  // namespace clinic::simulator
