#include "simulator/access.h"

#include <fmt/format.h>

#include <cstring>

namespace clinic::simulator {
namespace {

Address generic_address(Space space, Address address) {
  // A kernel's parameters have global addresses, and a function's lie in local memory.
  if (space == Space::parameter && window_of(address) != kGlobalWindow) space = Space::local;
  if (space == Space::shared) return kSharedWindow + static_cast<std::uint32_t>(address);
  if (space == Space::local) return kLocalWindow + static_cast<std::uint32_t>(address);
  return address;
}

const char* verb_of(Use use) {
  if (use == Use::atomic) return "updated";
  return use == Use::read ? "read" : "wrote";
}

[[noreturn]] void refuse_access(Warp& warp, const Op& op, unsigned lane, Address address,
                                unsigned bytes, Use use) {
  const Grid& grid = *warp.block->grid;
  const auto offset = static_cast<std::int32_t>(address);
  std::string where = grid.memory->describe_miss(address);
  if (window_of(address) == kSharedWindow)
    where = fmt::format("at offset {} of the block's {} bytes of shared memory", offset,
                        warp.block->shared.size());
  if (window_of(address) == kLocalWindow)
    where = fmt::format("at offset {} of the thread's {} bytes of local memory", offset,
                        grid.kernel->local_bytes);
  warp.fail(op, lane, Cause::bad_access,
            fmt::format("a kernel {} {} byte{} {}, {}", verb_of(use), bytes, bytes == 1 ? "" : "s",
                        address % bytes == 0 ? "out of bounds" : "at a misaligned address", where),
            address);
}

}  // namespace

std::byte* locate(Warp& warp, const Op& op, unsigned lane, Address address, unsigned bytes,
                  Use use) {
  Block& block = *warp.block;
  const Address window = window_of(address);
  const std::size_t offset = address - window;
  std::byte* place = nullptr;
  if (window == kSharedWindow) {
    if (offset + bytes <= block.shared.size()) place = &block.shared[offset];
  } else if (window == kLocalWindow) {
    const std::size_t each = block.grid->kernel->local_bytes;
    if (offset + bytes <= each) place = &warp.local[(lane * each) + offset];
  } else {
    place = block.grid->memory->find(address, bytes);
  }
  if (place == nullptr || (address & (bytes - 1)) != 0)
    refuse_access(warp, op, lane, address, bytes, use);
  return place;
}

Request::Request(Warp& warp, const Op& op, Mask lanes, Use use)
    : warp_(&warp), op_(&op), use_(use) {
  Mask in_local = 0;
  const Lanes& bases = warp[op.in[0]];
  for_lanes(lanes, [&](unsigned lane) {
    const Address address = addresses_[lane] = generic_address(op.space, bases[lane] + op.offset);
    places_[lane] = locate(warp, op, lane, address, op.bytes, use);
    if (window_of(address) == kSharedWindow) in_shared_ |= Mask{1} << lane;
    if (window_of(address) == kLocalWindow) in_local |= Mask{1} << lane;
  });
  if (use != Use::read && lanes != in_local) warp.block->note_store(warp, op, lanes);

  Counter* counter = warp.block->grid->counter;
  if (counter == nullptr || op.space == Space::parameter) return;
  counter->count_access(op, Space::local, use, addresses_, in_local);
  counter->count_access(op, Space::shared, use, addresses_, in_shared_);
  counter->count_access(op, op.space == Space::constant ? Space::constant : Space::global, use,
                        addresses_, lanes & ~in_local & ~in_shared_);
}

void Request::watch(unsigned lane, bool changes) const {
  const auto thread = static_cast<std::uint16_t>((warp_->index * kLanes) + lane);
  const std::size_t offset = addresses_[lane] - kSharedWindow;
  const auto earlier = warp_->block->races.observe(
      {.line = op_->line, .thread = thread, .use = use_}, offset, op_->bytes, changes);
  if (!earlier) return;
  warp_->fail(*op_, lane, Cause::race,
              fmt::format("threads race on shared memory, so the answer depends on luck: thread {} "
                          "{} byte {} on line {}, "
                          "and with no barrier between it is {}",
                          earlier->thread, verb_of(earlier->use), offset, earlier->line,
                          use_ == Use::write ? "written" : verb_of(use_)));
}

const std::byte* Request::read(unsigned lane) const {
  if (has_lane(in_shared_, lane)) watch(lane, false);
  return places_[lane];
}

void Request::write(unsigned lane, const void* bytes) const {
  const bool changes = std::memcmp(places_[lane], bytes, op_->bytes) != 0;
  if (has_lane(in_shared_, lane)) watch(lane, changes);
  Grid& grid = *warp_->block->grid;
  grid.changes += changes ? 1 : 0;
  grid.memory->sign(addresses_[lane], op_->bytes, op_->line);
  std::memcpy(places_[lane], bytes, op_->bytes);
}

}  // namespace clinic::simulator
