#include "simulator/access.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "simulator/faults.h"

namespace clinic::simulator {
namespace {

const char* verb_of(Use use) {
  if (use == Use::atomic) return "updated";
  return use == Use::read ? "read" : "wrote";
}

bool is_between_variables(const Kernel& kernel, Address address) {
  return window_of(address) == kSharedWindow &&
         std::ranges::any_of(kernel.shared_gaps,
                             [offset = address - kSharedWindow](const auto& gap) {
                               return gap.first <= offset && offset < gap.second;
                             });
}

[[noreturn]] void refuse_access(Warp& warp, const Op& op, unsigned lane, Address address,
                                std::size_t bytes, bool is_aligned, Use use) {
  const Grid& grid = *warp.block->grid;
  const auto offset = static_cast<std::int32_t>(address);
  std::string where = grid.memory->describe_miss(address);
  if (window_of(address) == kSharedWindow)
    where = fmt::format("at offset {} of the block's {} bytes of shared memory", offset,
                        warp.block->shared.size());
  if (is_between_variables(*grid.kernel, address))
    where = "just past the end of a variable in shared memory";
  if (window_of(address) == kLocalWindow)
    where = fmt::format("at offset {} of the thread's {} bytes of local memory", offset,
                        grid.kernel->local_bytes);
  warp.fail(op, lane, Cause::bad_access,
            fmt::format("a kernel {} {} byte{} {}, {}", verb_of(use), bytes, bytes == 1 ? "" : "s",
                        is_aligned ? "out of bounds" : "at a misaligned address", where),
            address);
}

/// False if it is out of bounds or misaligned.
inline Place place_for(Warp& warp, unsigned lane, Address address, std::size_t bytes,
                       std::size_t alignment) {
  if ((address & (alignment - 1)) != 0) return {};
  Block& block = *warp.block;
  const Address window = window_of(address);
  const std::size_t offset = address - window;
  if (window == kSharedWindow)
    return {block.shared.holds(offset, bytes) ? &block.shared : nullptr, offset};
  if (window != kLocalWindow) return block.grid->memory->place_of(address, bytes);
  const Kernel& kernel = *block.grid->kernel;
  return {offset + bytes <= kernel.local_bytes ? warp.local.get() : nullptr,
          (lane * local_stride(kernel)) + offset};
}

std::uint64_t bits_at(const std::byte* place, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, place, bytes);
  return bits;
}

}  // namespace

Address generic_address(Space space, Address address) {
  // A kernel's parameters have global addresses, and a function's lie in local memory.
  if (space == Space::parameter && window_of(address) != kGlobalWindow) space = Space::local;
  if (space == Space::shared) return kSharedWindow + static_cast<std::uint32_t>(address);
  if (space == Space::local) return kLocalWindow + static_cast<std::uint32_t>(address);
  return address;
}

Place checked_place(Warp& warp, const Op& op, unsigned lane, Address address, std::size_t bytes,
                    std::size_t alignment, Use use) {
  const Place place = place_for(warp, lane, address, bytes, alignment);
  if (!place) refuse_access(warp, op, lane, address, bytes, address % alignment == 0, use);
  if (use != Use::read && is_between_variables(*warp.block->grid->kernel, address))
    refuse_access(warp, op, lane, address, bytes, true, use);
  return place;
}

std::byte* locate(Warp& warp, const Op& op, unsigned lane, Address address, unsigned bytes,
                  Use use) {
  const auto [region, offset] = checked_place(warp, op, lane, address, bytes, bytes, use);
  Page& page = region->page(offset);
  if (page.may_be_undefined(offset, bytes)) {
    if (use != Use::read) page.reset(offset, bytes, Source::none);
    if (page.undefined_at(offset, std::min(bytes, 8U)).is_skipped()) throw SampleEnds();
  }
  return region->data() + offset;
}

void report_race(const Warp& warp, const Op& op, unsigned lane, Race race, Address address) {
  if (op.manner.use == Use::atomic) race.later.kind = Access::Kind::strong_write;
  warp.fail(op, lane, Cause::race, race.describe(window_of(address) == kSharedWindow), address);
}

Request::Request(Warp& warp, const Op& op, Mask lanes, bool is_counted)
    : warp_(&warp), op_(&op), watches_(warp.block->grid->counter == nullptr) {
  Grid& grid = *warp.block->grid;
  const Use use = op.manner.use;
  const Lanes& bases = warp[op.in[0]];
  const Mask undefined = warp.alternatives.undefined_lanes(op.in[0]);
  Mask in_shared = 0;
  for_lanes(lanes, [&](unsigned lane) {
    const Address address = addresses_[lane] = generic_address(op.space, bases[lane] + op.offset);
    if (has_lane(undefined, lane)) check_undefined_address(lane);
    const Place place = places_[lane] =
        checked_place(warp, op, lane, address, op.bytes, op.bytes, use);
    pages_[lane] = &place.region->page(place.offset);
    if (window_of(address) == kSharedWindow) in_shared |= Mask{1} << lane;
    if (window_of(address) == kLocalWindow) in_local_ |= Mask{1} << lane;
  });
  grid.words_moved +=
      static_cast<unsigned>(std::popcount(lanes)) * std::uint64_t{(op.bytes + 3) / 4};
  if (use != Use::read && lanes != in_local_) warp.block->note_store(warp, op, lanes);

  if (grid.counter == nullptr || op.space == Space::parameter || !is_counted) return;
  grid.counter->count_access(op, Space::local, use, addresses_, in_local_);
  grid.counter->count_access(op, Space::shared, use, addresses_, in_shared);
  grid.counter->count_access(op, op.space == Space::constant ? Space::constant : Space::global, use,
                             addresses_, lanes & ~in_local_ & ~in_shared);
}

/// An undefined address does no harm as long as it is within bounds whatever it is.
void Request::check_undefined_address(unsigned lane) {
  const Alternatives& alternatives = warp_->alternatives;
  alternatives.expect_known(op_->in[0], Mask{1} << lane);
  if (!address_flips_) address_flips_ = std::make_unique<std::array<Undefined, kLanes>>();
  Undefined& address = (*address_flips_)[lane] = alternatives.of(op_->in[0], lane);
  for (std::size_t each = 0; each < kAlternatives; ++each) {
    const Address base = (*warp_)[op_->in[0]][lane] ^ address.flips[each];
    address.flips[each] = generic_address(op_->space, base + op_->offset) ^ addresses_[lane];
    if (address.flips[each] == 0 || has_lane(alternatives.absent(each), lane)) continue;
    if (alternative_place(lane, each)) {
      moved_[each] |= Mask{1} << lane;
    } else if (!has_lane(alternatives.astray(), lane)) {
      warp_->fail(*op_, lane, cause_of(address.origin),
                  fmt::format("an address depends on {}. It is used",
                              describe(address.origin, warp_->block->grid->kernel->file_name)));
    }
  }
}

Place Request::alternative_place(unsigned lane, std::size_t alternative) const {
  return place_for(*warp_, lane, addresses_[lane] ^ (*address_flips_)[lane].flips[alternative],
                   op_->bytes, op_->bytes);
}

void Request::synchronise(Mask lanes) const {
  if (!watches_ || !op_->manner.is_strong) return;
  Ordering& ordering = warp_->block->ordering;
  Address last = 0;
  for_lanes(lanes & ~in_local_, [&](unsigned lane) {
    const Address address = addresses_[lane];
    if (std::exchange(last, address) == address) return;
    if (op_->manner.observes) ordering.read_flag(address, warp_->index);
    // A multiprocessor keeps its shared memory's accesses in order, so a lock there works unfenced.
    if (op_->manner.locks && window_of(address) == kSharedWindow)
      ordering.fence(warp_->index, true);
    if (op_->manner.use != Use::read) ordering.set_flag(address);
  });
}

Undefined Request::undefined_at(unsigned lane, std::size_t offset, std::size_t bytes) const {
  Undefined value = pages_[lane]->undefined_at(places_[lane].offset + offset, bytes);
  if (value) value = value.read_on(short_line(op_->line));
  for (std::size_t each = 0; each < kAlternatives; ++each) {
    if (!has_lane(moved_[each], lane) || op_->manner.use == Use::write) continue;
    const auto [region, at] = alternative_place(lane, each);
    if (region == nullptr) continue;
    value.flips[each] = bits_at(region->values(at + offset, bytes), bytes) ^
                        bits_at(this->bytes(lane) + offset, bytes);
    value.blame((*address_flips_)[lane]);
  }
  return value;
}

void Request::note_read(unsigned lane) const {
  if (!watches_ || has_lane(in_local_, lane)) return;
  const Ordering& ordering = warp_->block->ordering;
  const Manner& manner = op_->manner;
  Access access =
      ordering.access(warp_->thread(lane),
                      manner.is_strong ? Access::Kind::strong_read : Access::Kind::read, op_->line);
  access.goes_with_peeks = manner.peeks;
  const auto [region, offset] = places_[lane];
  if (const auto race = region->read(ordering, access, offset, op_->bytes, manner.observes))
    report_race(*warp_, *op_, lane, *race, addresses_[lane]);
}

/// In an alternative in which the lane does not store here, the old value stays.
void Request::keep_where_absent(unsigned lane, const std::byte* values,
                                std::span<Undefined> undefined) const {
  const Alternatives& alternatives = warp_->alternatives;
  for (std::size_t each = 0; each < kAlternatives; ++each) {
    const bool is_moved = has_lane(moved_[each], lane);
    if (!is_moved && !has_lane(alternatives.absent(each), lane)) continue;
    for (std::size_t part = 0; part < undefined.size(); ++part) {
      const std::size_t size = op_->bytes / undefined.size();
      const Undefined old = pages_[lane]->undefined_at(places_[lane].offset + (part * size), size);
      if (!undefined[part]) {
        undefined[part].origin =
            is_moved ? (*address_flips_)[lane].origin : alternatives.reason_for_absence(lane);
      }
      if (old.is_skipped()) undefined[part].origin = old.origin;
      undefined[part].flips[each] = bits_at(bytes(lane) + (part * size), size) ^ old.flips[each] ^
                                    bits_at(values + (part * size), size);
    }
  }
}

void Request::watch_lock(unsigned lane, const std::byte* values) const {
  const Address address = addresses_[lane];
  const Manner& manner = op_->manner;
  if (window_of(address) == kSharedWindow || warp_->block->grid->shape.blocks() == 1 ||
      std::memcmp(bytes(lane), values, op_->bytes) == 0)
    return;
  LockWatch& lock = warp_->block->ordering.lock;
  const std::size_t width = std::min<std::size_t>(op_->bytes, sizeof(std::uint64_t));
  if (lock.is_opened_by(address, bits_at(values, width))) {
    if (const auto line = lock.open()) {
      warp_->fail(*op_, lane, Cause::race,
                  fmt::format("the next holder of a lock may miss the store on line {}, since no "
                              "__threadfence() follows it before the lock is opened",
                              *line));
    }
  } else if (manner.locks && manner.observes) {
    lock.note_exchange(warp_->index, address, bits_at(bytes(lane), width));
  } else if (manner.use == Use::write) {
    lock.note_volatile_store(warp_->index, op_->line);
  }
}

void Request::write(unsigned lane, const void* values, std::span<Undefined> undefined) const {
  const std::span fresh(static_cast<const std::byte*>(values), op_->bytes);
  const auto [region, offset] = places_[lane];
  Page& page = *pages_[lane];
  warp_->block->grid->changes += std::memcmp(bytes(lane), values, op_->bytes) != 0 ? 1U : 0U;
  if (!undefined.empty()) keep_where_absent(lane, fresh.data(), undefined);

  if (!watches_ || has_lane(in_local_, lane)) {
    std::memcpy(region->data() + offset, values, op_->bytes);
    if (page.may_be_undefined(offset, op_->bytes)) page.reset(offset, op_->bytes, Source::none);
  } else {
    const Ordering& ordering = warp_->block->ordering;
    const Manner& manner = op_->manner;
    Access access = ordering.access(
        warp_->thread(lane), manner.is_strong ? Access::Kind::strong_write : Access::Kind::write,
        op_->line);
    access.goes_with_peeks = manner.chooses || has_lane(warp_->has_locked, lane);
    if (manner.locks && manner.observes) warp_->has_locked |= Mask{1} << lane;
    if (manner.is_strong) watch_lock(lane, fresh.data());
    const bool is_known = std::ranges::none_of(undefined, &Undefined::is_skipped);
    if (!is_known && region->is_pinned) throw SampleEnds();
    if (const auto race = region->write(ordering, access, offset, fresh, is_known, manner.observes))
      report_race(*warp_, *op_, lane, *race, addresses_[lane]);
  }
  for (std::size_t part = 0; part < undefined.size() && !region->is_pinned; ++part) {
    const std::size_t size = op_->bytes / undefined.size();
    if (undefined[part]) page.set_undefined(offset + (part * size), size, undefined[part]);
  }
}

}  // namespace clinic::simulator
