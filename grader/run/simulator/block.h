#pragma once

#include <chrono>
#include <limits>
#include <map>
#include <optional>

#include "simulator/alternatives.h"
#include "simulator/counting.h"
#include "simulator/kernel.h"
#include "simulator/memory.h"
#include "simulator/ordering.h"

namespace clinic::simulator {

using Sides = std::array<unsigned, 3>;

constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

struct Shape {
  Sides grid{1, 1, 1};
  Sides block{1, 1, 1};
  std::size_t dynamic_shared_bytes = 0;
  Handle stream = 0;
  bool is_cooperative = false;

  [[nodiscard]] std::size_t blocks() const { return std::size_t{grid[0]} * grid[1] * grid[2]; }
  [[nodiscard]] std::size_t threads() const { return std::size_t{block[0]} * block[1] * block[2]; }
  [[nodiscard]] std::size_t warps() const { return (threads() + kLanes - 1) / kLanes; }
};

/// How long a launch may go on. One that needs more is `out_of_time`, which is no verdict.
struct Patience {
  std::uint64_t operations = kNoLimit;
  std::chrono::steady_clock::time_point until = std::chrono::steady_clock::time_point::max();
  /// If it is set, the launch runs only what it can with about this much of Grid::effort().
  std::optional<std::uint64_t> sample_effort{};
  /// False if the host, or a kernel that is launched later, could end a wait.
  bool runs_alone = true;
  /// If not, a counted launch starts no more blocks once it has run long enough to be typical.
  bool counts_every_block = false;
};

/// What the blocks of one launch have in common.
struct Grid {
  const Kernel* kernel;
  Shape shape;
  Memory* memory;
  Patience patience;
  Counter* counter;  ///< Null unless the launch is counted, and then no hazards are looked for.
  Address workspace = 0;
  std::uint64_t executed = 0;     ///< Operations, by warps.
  std::uint64_t words_moved = 0;  ///< By lanes.
  std::uint64_t clock = 0;
  std::uint64_t changes = 0;  ///< Stores that changed what a lane's memory held.
  std::uint64_t effort_a_warp = kNoLimit;
  bool is_stuck = false;  ///< Its state has repeated, so the next loop is reported.
  std::uint64_t next_look_at_time = 0;
  std::map<std::pair<std::uint32_t, bool>, std::optional<std::uint32_t>> meeting_points{};

  /// Grows about as the time that is spent does, and is the same on every machine.
  [[nodiscard]] std::uint64_t effort() const {
    return executed + (words_moved / 2) + memory->cells().made;
  }
  /// Throws if the launch has taken too long.
  void expect_time_left();
};

/// Some lanes of a warp, which are at the same operation.
struct Path {
  enum class State : std::uint8_t { ready, yielded, at_rendezvous, at_barrier };

  std::uint32_t next = 0;
  Mask lanes = 0;
  State state = State::ready;

  bool operator==(const Path&) const = default;
};

/// A copy into shared memory that may not have been waited for.
struct AsyncCopy {
  Access access;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  unsigned group = 0;
};

/// An mbarrier, which is behind cuda::barrier and cuda::pipeline from sm_80 on.
struct MemoryBarrier {
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t pending_bytes = 0;
  std::uint64_t phase = 0;
  Clock arrived{};
  Clock completed{};
  std::vector<AsyncCopy> awaited_copies{};
  std::vector<AsyncCopy> completed_copies{};
};

/// Tells when a warp's loop may be waiting for someone else.
struct Loops {
  std::uint64_t rounds = 0;
  unsigned polling_rounds = 0;
  bool has_polled = false;
  bool repeats = false;  ///< It has come round with nothing changed.
  // An earlier round.
  std::vector<Lanes> registers{};
  Path path{};
  std::uint64_t changes = 0;
};

class Block;

struct Warp {
  Block* block = nullptr;
  unsigned index = 0;
  std::vector<Lanes> registers;
  Alternatives alternatives;
  std::unique_ptr<Region> local;  ///< Each lane's in turn.
  std::vector<Path> paths;
  Mask alive = 0;
  Mask has_locked = 0;
  bool is_at_barrier = false;
  /// Since the last barrier.
  const Op* last_store = nullptr;
  Mask last_storers = 0;
  std::vector<AsyncCopy> copies;
  std::array<unsigned, kLanes> committed_groups{};
  Loops loops;
  std::uint64_t effort = 0;
  bool is_cut_short = false;  ///< In a sample.

  Lanes& operator[](Register at) { return registers[at]; }

  [[nodiscard]] unsigned thread(unsigned lane) const { return (index * kLanes) + lane; }

  /// Those of these lanes in which a predicate is true.
  [[nodiscard]] Mask where(Register predicate, Mask lanes) const;

  void execute(const Op& op, Mask lanes) {
    if (alternatives.exist()) return alternatives.execute(*this, op, lanes);
    op.handler(*this, op, lanes);
  }

  /// Lanes that come to the same operation go on together.
  void rejoin(Path path);

  /// Ends the launch, and adds which line and thread did it.
  [[noreturn]] void fail(const Op& op, unsigned lane, Cause cause, const std::string& what,
                         Address address = 0) const;
};

/// The room that each lane has in its warp's local memory, so that all are aligned alike.
inline std::size_t local_stride(const Kernel& kernel) {
  constexpr std::size_t kWidestAccess = 32;
  return (kernel.local_bytes + kWidestAccess - 1) / kWidestAccess * kWidestAccess;
}

/// A running block. Its warps take turns, each for as long as it can go on.
class Block {
 public:
  enum class Turn : std::uint8_t { ended, may_be_waiting, cut_short };

  explicit Block(Grid& launched);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// Becomes the grid's block of this number, at its first instruction.
  void start(std::size_t number);

  /// Runs until it has ended, or a loop may be waiting for another thread.
  Turn run();

  /// A hash of where its lanes are, and of what their registers hold besides readings of the clock.
  [[nodiscard]] std::size_t fingerprint() const;

  /// Threads that end after a store, while others wait at a barrier and then come to the same
  /// store, have gone round that barrier.
  void note_store(Warp& warp, const Op& op, Mask lanes);

  [[nodiscard]] std::string name_thread(unsigned thread) const;

  Grid* grid;
  Region shared;
  Ordering ordering;
  std::map<std::size_t, MemoryBarrier> memory_barriers;  ///< By their offset in shared memory.
  unsigned arrived = 0;                                  ///< At the barrier that is being left,
  unsigned agreeing = 0;  ///< and of those, how many with a true predicate.

 private:
  static constexpr std::size_t kBarriers = 16;

  struct Barrier {
    std::size_t expected_warps = 0;  ///< 0 for the whole block.
    std::size_t arrived_warps = 0;
    std::vector<Warp*> waiting{};
    Clock released{};  ///< By the warps that do not wait.
  };

  [[nodiscard]] const Op& op_at(const Path& path) const { return grid->kernel->ops[path.next]; }
  [[nodiscard]] std::uint64_t special_value(const SpecialRegister& special, unsigned thread) const;

  void run_warp(Warp& warp);
  void follow(Warp& warp, Path path, std::uint32_t rank_limit);
  bool yields_at_loop(Warp& warp, const Path& path);
  bool steer(Warp& warp, Path& path, const Op& op, Mask active);
  bool meet(Warp& warp, const Op& op, Mask active);
  void end_lanes(Warp& warp, Mask lanes);
  bool meet_across_paths(Warp& warp);

  // In barriers.cpp. Those that return a bool say whether some warp can now go on.
  bool arrive(Warp& warp);
  bool open_barriers_for_ended_warps(bool is_last_resort);
  void open(Barrier& barrier);
  [[noreturn]] void report_deadlock() const;

  std::vector<Warp> warps_;
  std::array<Barrier, kBarriers> barriers_;
  Sides position_{};
  std::uint64_t effort_at_turn_ = 0;
  const Op* store_before_exit_ = nullptr;
  const Op* store_past_barrier_ = nullptr;
  const Op* missed_barrier_ = nullptr;
};

/// The handler of __syncwarp(), which only waits.
void only_meet(Warp& warp, const Op& op, Mask lanes);

}  // namespace clinic::simulator
