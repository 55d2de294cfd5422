#include "simulator/block.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace clinic::simulator {
namespace {

/// After so many, a loop lets the other lanes, warps and blocks have a turn.
constexpr unsigned kPollsATurn = 4;
/// As a float it is NaN, so a read of shared or local memory that nothing wrote tends to show.
constexpr std::byte kUnwritten{0xff};

Sides position_of(std::size_t number, const Sides& sides) {
  return {static_cast<unsigned>(number % sides[0]),
          static_cast<unsigned>(number / sides[0] % sides[1]),
          static_cast<unsigned>(number / sides[0] / sides[1])};
}

std::size_t shared_bytes_of(const Grid& grid) {
  const std::size_t dynamic = grid.shape.dynamic_shared_bytes;
  return dynamic > 0 ? grid.kernel->dynamic_shared_start + dynamic
                     : grid.kernel->static_shared_bytes;
}

std::size_t warps_of(const Shape& shape) { return (shape.threads() + kLanes - 1) / kLanes; }

/// Lanes that come to the same operation go on together.
void rejoin(Warp& warp, Path path) {
  if (path.lanes == 0) return;
  const auto same = std::ranges::find(warp.paths, path.next, &Path::next);
  if (same == warp.paths.end()) return warp.paths.push_back(path);
  same->lanes |= path.lanes;
  same->state = Path::State::ready;
}

void wake(Warp& warp, Path::State state) {
  for (Path& path : warp.paths) {
    if (path.state == state) path.state = Path::State::ready;
  }
}

bool has_path(const Warp& warp, Path::State state) {
  return std::ranges::count(warp.paths, state, &Path::state) > 0;
}

/// The living lanes that these must wait for, themselves included.
Mask members_of(Warp& warp, const Op& op, Mask lanes) {
  Mask members = 0;
  for_lanes(lanes, [&](unsigned lane) {
    const auto named = static_cast<Mask>(warp[op.members][lane]);
    if (!has_lane(named, lane))
      warp.fail(op, lane, Cause::divergence,
                "a lane takes part in a warp operation whose mask leaves it out");
    members |= named;
  });
  return members & warp.alive;
}

}  // namespace

void only_meet(Warp&, const Op&, Mask) {}

Mask Warp::where(Register predicate, Mask lanes) const {
  Mask set = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    set |= static_cast<Mask>(registers[predicate][lane] & 1) << lane;
  return set & lanes;
}

void Warp::fail(const Op& op, unsigned lane, Cause cause, const std::string& what,
                Address address) const {
  const Kernel& kernel = *block->grid->kernel;
  std::string text = what;
  if (op.line > 0) text += fmt::format(", in {}:{}", kernel.file_name, op.line);
  if (cause != Cause::unsupported) text += ", by " + block->name_thread((index * kLanes) + lane);
  throw DeviceError(text, cause, address);
}

Block::Block(Grid& launched)
    : grid(&launched),
      shared(shared_bytes_of(launched)),
      races(shared.size(), launched.kernel->has_narrow_shared_access ? 1 : 4,
            warps_of(launched.shape)),
      warps_(warps_of(launched.shape)) {
  for (unsigned index = 0; index < warps_.size(); ++index) {
    Warp& warp = warps_[index];
    warp.block = this;
    warp.index = index;
    warp.registers.resize(grid->kernel->registers);
    warp.local.resize(kLanes * grid->kernel->local_bytes);
    for (const auto& [at, value] : grid->kernel->constants) warp[at].fill(value);
  }
}

std::string Block::name_thread(unsigned thread) const {
  return fmt::format("thread ({}) of block ({})",
                     fmt::join(position_of(thread, grid->shape.block), ","),
                     fmt::join(position_, ","));
}

std::uint64_t Block::special_value(const SpecialRegister& special, unsigned thread) const {
  const Mask own = Mask{1} << (thread % kLanes);
  switch (special.value) {
    case Special::thread:
      return position_of(thread, grid->shape.block)[special.variant];
    case Special::block:
      return position_[special.variant];
    case Special::block_size:
      return grid->shape.block[special.variant];
    case Special::grid_size:
      return grid->shape.grid[special.variant];
    case Special::lane:
      return thread % kLanes;
    case Special::warp:
      return thread / kLanes;
    case Special::lane_mask:
      return (has_lane(special.variant, 0) ? own - 1 : 0) |
             (has_lane(special.variant, 1) ? own : 0) |
             (has_lane(special.variant, 2) ? ~(own | (own - 1)) : 0);
    case Special::dynamic_shared_bytes:
      break;
  }
  return grid->shape.dynamic_shared_bytes;
}

void Block::start(std::size_t number) {
  position_ = position_of(number, grid->shape.grid);
  std::ranges::fill(shared, kUnwritten);
  races.synchronise_block();
  store_before_exit_ = store_past_barrier_ = nullptr;
  for (Warp& warp : warps_) {
    const unsigned first = warp.index * kLanes;
    warp.alive =
        kAllLanes >> (kLanes - std::min<std::size_t>(grid->shape.threads() - first, kLanes));
    warp.paths = {{0, warp.alive}};
    warp.last_storers = 0;
    std::ranges::fill(warp.local, kUnwritten);
    for (const SpecialRegister& special : grid->kernel->specials)
      for_lanes(warp.alive, [&](unsigned lane) {
        warp[special.at][lane] = special_value(special, first + lane);
      });
  }
}

bool Block::run() {
  while (true) {
    bool has_yielded = false;
    bool has_ended = true;
    for (Warp& warp : warps_) {
      wake(warp, Path::State::yielded);
      run_warp(warp);
      has_yielded = has_yielded || has_path(warp, Path::State::yielded);
      has_ended = has_ended && warp.alive == 0;
    }
    if (has_yielded || has_ended) return has_ended;
    leave_barrier();
  }
}

std::size_t Block::fingerprint() const {
  std::string state;
  for (const Warp& warp : warps_) {
    state.append(reinterpret_cast<const char*>(warp.registers.data()),
                 warp.registers.size() * sizeof(Lanes));
    for (const Path& path : warp.paths)
      state += fmt::format("{} {} {};", path.next, path.lanes, static_cast<int>(path.state));
  }
  return std::hash<std::string>()(state);
}

void Block::run_warp(Warp& warp) {
  constexpr auto kNever = std::numeric_limits<std::uint32_t>::max();
  const auto rank_of = [&](const Path& path) {
    return path.state == Path::State::ready ? op_at(path).rank : kNever;
  };
  polls_ = 0;
  while (has_path(warp, Path::State::ready) || meet_across_paths(warp)) {
    const auto first = std::ranges::min_element(warp.paths, {}, rank_of);
    const Path path = *first;
    warp.paths.erase(first);
    follow(warp, path,
           warp.paths.empty() ? kNever : rank_of(std::ranges::min(warp.paths, {}, rank_of)));
  }
}

/// Runs a path until it splits, has to wait, or has caught up with another.
void Block::follow(Warp& warp, Path path, std::uint32_t rank_limit) {
  const std::vector<Op>& ops = grid->kernel->ops;
  while (ops[path.next].rank < rank_limit) {
    const Op& op = ops[path.next];
    Mask active = path.lanes;
    if (op.is_guarded) active = warp.where(op.guard, active) ^ (op.guard_is_negated ? active : 0);
    ++grid->executed;
    if (grid->counter != nullptr && op.is_counted)
      grid->counter->count_instruction(op, op.flow == Flow::branch ? path.lanes : active);

    if (active == 0) {
      ++path.next;
    } else if (op.flow == Flow::onward) {
      op.handler(warp, op, active);
      polls_ += op.polls ? 1 : 0;
      ++path.next;
    } else if (!steer(warp, path, op, active)) {
      return;
    }
  }
  rejoin(warp, path);
}

/// False if the path is no more, and its lanes have gone their ways.
bool Block::steer(Warp& warp, Path& path, const Op& op, Mask active) {
  Path moved{path.next, active};
  if (op.flow == Flow::branch) {
    if (grid->executed > grid->deadline)
      warp.fail(op, first_lane(active), Cause::endless, "a loop shows no sign of ending");
    moved.next = op.target;
  } else if (op.flow == Flow::rendezvous) {
    if (meet(warp, op, active)) {
      ++path.next;
      return true;
    }
    moved.state = Path::State::at_rendezvous;
  } else if (op.flow == Flow::barrier) {
    moved.state = Path::State::at_barrier;
  } else {
    end_lanes(warp, active);
    moved.lanes = 0;
  }
  if (moved.state == Path::State::ready && polls_ >= kPollsATurn && op_at(moved).rank <= op.rank) {
    moved.state = Path::State::yielded;
    polls_ = 0;
  }
  if (moved.lanes == path.lanes && moved.state == Path::State::ready) {
    path = moved;
    return true;
  }
  rejoin(warp, {path.next + 1, path.lanes & ~active});
  rejoin(warp, moved);
  return false;
}

bool Block::meet(Warp& warp, const Op& op, Mask active) {
  if (members_of(warp, op, active) != active) return false;
  op.handler(warp, op, active);
  races.synchronise_lanes(warp.index, active == warp.alive ? kAllLanes : active);
  return true;
}

void Block::end_lanes(Warp& warp, Mask lanes) {
  warp.alive &= ~lanes;
  if ((warp.last_storers & lanes) != 0) store_before_exit_ = warp.last_store;
  wake(warp, Path::State::at_rendezvous);
}

/// For a warp with nothing else to run. Lanes may meet at different calls of __syncwarp().
bool Block::meet_across_paths(Warp& warp) {
  if (has_path(warp, Path::State::yielded) || !has_path(warp, Path::State::at_rendezvous))
    return false;
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::at_rendezvous) continue;
    const Op& op = op_at(path);
    const Mask members = members_of(warp, op, path.lanes);
    const auto is_needed = [&](const Path& each) { return (each.lanes & members) != 0; };
    if (std::ranges::any_of(warp.paths, [&](const Path& each) {
          return is_needed(each) && op_at(each).handler != op.handler;
        }))
      continue;
    if (op.handler != only_meet) {
      warp.fail(
          op, 0, Cause::unsupported,
          "the simulator does not support a shuffle or vote whose lanes are in different branches");
    }
    races.synchronise_lanes(warp.index, members);
    for (const Path& each : std::exchange(warp.paths, {})) {
      rejoin(warp, {each.next, each.lanes & ~members, each.state});
      rejoin(warp, {each.next + 1, each.lanes & members});
    }
    return true;
  }
  const Path stuck = *std::ranges::find(warp.paths, Path::State::at_rendezvous, &Path::state);
  warp.fail(op_at(stuck), first_lane(stuck.lanes), Cause::divergence,
            "a warp operation waits for lanes that are waiting somewhere else");
}

void Block::leave_barrier() {
  const Op* barrier = nullptr;
  arrived = agreeing = 0;
  for (const Warp& warp : warps_) {
    for (const Path& path : warp.paths) {
      const Op& op = op_at(path);
      if (op.is_aligned && &path != warp.paths.data()) {
        warp.fail(op, first_lane(path.lanes), Cause::divergence,
                  fmt::format(
                      "a barrier is divergent: other lanes of the warp wait at the one on line {}",
                      op_at(warp.paths.front()).line));
      }
      barrier = &op;
      arrived += static_cast<unsigned>(std::popcount(path.lanes));
      agreeing += static_cast<unsigned>(std::popcount(warp.where(op.in[0], path.lanes)));
    }
  }
  // In a loop with the barrier, they have only run out of work before the others.
  if (const Op* store = std::exchange(store_before_exit_, nullptr);
      store != nullptr && barrier != nullptr && store->region != barrier->region) {
    store_past_barrier_ = store;
    missed_barrier_ = barrier;
  }
  races.synchronise_block();
  for (Warp& warp : warps_) {
    warp.last_storers = 0;
    for (const Path& path : std::exchange(warp.paths, {})) {
      op_at(path).handler(warp, op_at(path), path.lanes);
      rejoin(warp, {path.next + 1, path.lanes});
    }
  }
}

void Block::note_store(Warp& warp, const Op& op, Mask lanes) {
  warp.last_store = &op;
  warp.last_storers = lanes;
  if (&op != store_past_barrier_) return;
  warp.fail(
      *missed_barrier_, first_lane(lanes), Cause::divergence,
      fmt::format("a barrier is divergent: other threads went on to line {} without reaching it",
                  op.line));
}

}  // namespace clinic::simulator
