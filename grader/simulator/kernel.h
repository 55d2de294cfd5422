#pragma once

// A kernel as it is executed: each instruction is decoded once, into one or a few operations.

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "protocol/device.h"

namespace clinic::simulator {

constexpr unsigned kLanes = 32;

/// A bit for each lane.
using Mask = std::uint32_t;
constexpr Mask kAllLanes = ~Mask{0};

constexpr bool has_lane(Mask set, unsigned number) { return ((set >> number) & 1) != 0; }

constexpr unsigned first_lane(Mask mask) { return static_cast<unsigned>(std::countr_zero(mask)); }

template <class Visit>
void for_lanes(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_lane(mask));
}

/// One register of a warp. Bits above a value's width are arbitrary, and every reader drops them.
using Lanes = std::array<std::uint64_t, kLanes>;

/// A place in a warp's registers, which also hold constants and such values as the thread's index.
using Register = std::uint32_t;

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };

enum class Flow : std::uint8_t {
  onward,
  branch,
  exit,
  barrier,     ///< Waits for the block.
  rendezvous,  ///< Waits for the lanes in `members`.
};

struct Warp;
struct Op;
using Handler = void (*)(Warp&, const Op&, Mask);

struct Op {
  Handler handler = nullptr;
  std::array<Register, 4> out{};
  std::array<Register, 5> in{};
  Register guard = 0;
  bool is_guarded = false;
  bool guard_is_negated = false;
  bool is_counted = false;  ///< True for one operation of each instruction.
  bool polls = false;       ///< A loop around it may be waiting for another thread.
  Flow flow = Flow::onward;
  int line = 0;

  std::uint32_t target = 0;  ///< Of a branch. For an unsupported operation, its complaint.
  std::uint32_t rank = 0;    ///< Lanes at the lowest rank run first, which reconverges them.
  std::uint32_t region = 0;  ///< The same for two operations in one loop.
  Register members = 0;
  bool is_aligned = false;  ///< A barrier that a warp's lanes must all reach in one place.

  Space space = Space::generic;
  unsigned bytes = 0;  ///< That each lane moves.
  std::uint64_t offset = 0;

  Handler inner = nullptr;  ///< What a handler that only wraps another should call.
  int rounding = 0;
};

/// The values that differ by thread, block or launch.
enum class Special : std::uint8_t {
  thread,
  block,
  block_size,
  grid_size,
  lane,
  warp,
  lane_mask,
  dynamic_shared_bytes
};

struct SpecialRegister {
  Register at;
  Special value;
  unsigned variant;  ///< An axis, or for a lane mask a bit each for lower, own and higher lanes.
};

struct Kernel {
  std::string name;
  std::string file_name;
  std::vector<Op> ops;
  std::vector<std::string> complaints;

  Register registers = 0;
  std::vector<std::pair<Register, std::uint64_t>> constants;
  std::vector<SpecialRegister> specials;

  std::vector<std::pair<Address, std::size_t>> parameters;
  std::size_t most_threads = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_start = 0;
  std::size_t local_bytes = 0;
  bool has_narrow_shared_access = false;
};

/// Gives each operation its rank and region: a loop's body comes before all that follows the loop,
/// and both arms of a branch before the place where they meet.
void rank_operations(std::vector<Op>& ops);

}  // namespace clinic::simulator
