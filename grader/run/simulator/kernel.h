#pragma once

// A kernel as it is executed: each instruction is decoded once, into one or a few operations.

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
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

enum class Use : std::uint8_t { read, write, atomic };

/// How an operation on memory takes part in synchronisation.
struct Manner {
  Use use = Use::read;
  bool is_strong = false;  ///< Atomic, volatile, relaxed, acquire or release.
  bool observes = false;   ///< Strong, and its thread uses the value that it reads.
  bool chooses = false;    ///< An atomic that may keep the old value, such as atomicMin.
  bool locks = false;      ///< An exchange, or a compare-and-swap.
  bool peeks = false;      ///< A load that may come before an atomic that chooses.
};

/// What an operation does besides setting its results.
enum class Effect : std::uint8_t {
  none,    ///< So it can be run again on other inputs.
  access,  ///< A load, a store or an atomic, which passes undefined values on by itself.
  fence,
  clock,
  other,
};

enum class Flow : std::uint8_t {
  onward,
  branch,
  exit,
  barrier,     ///< Waits for the block.
  rendezvous,  ///< Waits for the lanes in `members`.
};

struct Warp;
struct Op;
struct MatrixProduct;
using Handler = void (*)(Warp&, const Op&, Mask);

struct Op {
  Handler handler = nullptr;
  std::array<Register, 4> out{};
  std::array<Register, 5> in{};
  Register guard = 0;
  bool is_guarded = false;
  bool guard_is_negated = false;
  bool is_counted = false;  ///< True for one operation of each instruction, or for each request.
  bool polls = false;       ///< A loop around it may be waiting for another thread.
  Flow flow = Flow::onward;
  Effect effect = Effect::none;
  bool starts_loop = false;
  bool is_merged = false;  ///< From several places in the source.
  int line = 0;

  /// Of a branch. For an unsupported operation its complaint, and for others as their handler says.
  std::uint32_t target = 0;
  std::uint32_t rank = 0;    ///< Lanes at the lowest rank run first, which reconverges them.
  std::uint32_t region = 0;  ///< The same for two operations in one loop.
  Register members = 0;
  bool is_aligned = false;    ///< A barrier that a warp's lanes must all reach in one place.
  bool only_arrives = false;  ///< A barrier at which the warp does not wait.

  Space space = Space::generic;
  unsigned bytes = 0;  ///< That each lane moves.
  std::uint64_t offset = 0;
  Manner manner{};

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
  dynamic_shared_bytes,
  workspace,  ///< The address at which a cooperative launch's blocks meet, by halves.
};

struct SpecialRegister {
  Register at;
  Special value;
  unsigned variant;  ///< An axis, or for a lane mask a bit each for lower, own and higher lanes.
};

struct Kernel {
  std::string name;
  std::string file_name;
  int architecture = 0;
  std::vector<Op> ops;
  std::vector<std::string> spellings;  ///< Of each operation's instruction, as Tally has them.
  std::vector<std::string> complaints;
  std::vector<std::shared_ptr<const MatrixProduct>> products;

  Register registers = 0;
  std::vector<std::pair<Register, std::uint64_t>> constants;
  std::vector<SpecialRegister> specials;
  std::vector<bool> follows_clock;  ///< For each register. Empty if the kernel reads no clock.

  std::vector<std::pair<Address, std::size_t>> parameters;
  std::size_t most_threads = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t reserved_shared_bytes = 0;  ///< Of the static, what the limits do not count.
  /// Padding that we add between variables, from and to. On a GPU another variable may lie there.
  std::vector<std::pair<std::size_t, std::size_t>> shared_gaps;
  std::size_t dynamic_shared_start = 0;
  std::size_t local_bytes = 0;
};

/// Gives each operation its rank and region: a loop's body comes before all that follows the loop,
/// and both arms of a branch before the place where they meet.
void rank_operations(std::vector<Op>& ops);

/// Works out what a ranked kernel's operations are for: peeks, flags, and waits on the clock.
void mark_idioms(Kernel& kernel);

}  // namespace clinic::simulator
