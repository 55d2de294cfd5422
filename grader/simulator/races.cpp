#include "simulator/races.h"

#include <algorithm>

namespace clinic::simulator {

RaceDetector::RaceDetector(std::size_t bytes, unsigned grain, std::size_t warps)
    : grain_(grain), cells_((bytes + grain - 1) / grain), warps_(bytes > 0 ? warps : 0) {}

bool RaceDetector::is_ordered(const Access& earlier, unsigned thread) const {
  if (earlier.time <= block_synchronised_ || earlier.thread == thread) return true;
  const WarpClocks& warp = warps_[earlier.thread / kLanes];
  const unsigned lane = earlier.thread % kLanes;
  if (earlier.time <= warp.released[lane]) return true;
  return earlier.thread / kLanes == thread / kLanes &&
         earlier.time <= std::max(warp.all, warp.seen[thread % kLanes][lane]);
}

std::optional<RaceDetector::Access> RaceDetector::observe(Access access, std::size_t offset,
                                                          unsigned bytes, bool changes) {
  access.time = now_;
  for (std::size_t at = offset / grain_; at * grain_ < offset + bytes; ++at) {
    Cell& cell = cells_[at];
    const bool is_harmless =
        access.use == cell.write.use && (access.use == Use::atomic || !changes);
    if (!is_harmless && !is_ordered(cell.write, access.thread)) return cell.write;

    if (access.use != Use::read) {
      for (const Access& read : {cell.read, cell.other_read}) {
        if (!is_ordered(read, access.thread)) return read;
      }
      cell.write = access;
    } else {
      const bool keeps_a_stranger = cell.other_read.time > block_synchronised_ &&
                                    cell.other_read.thread / kLanes != access.thread / kLanes;
      if (cell.read.thread != access.thread && !keeps_a_stranger) cell.other_read = cell.read;
      cell.read = access;
    }
  }
  return std::nullopt;
}

void RaceDetector::synchronise_lanes(std::size_t warp, Mask lanes) {
  if (warps_.empty()) return;
  WarpClocks& clocks = warps_[warp];
  if (lanes == kAllLanes) {
    clocks.all = now_;
  } else {
    Lanes together{};
    for_lanes(lanes, [&](unsigned lane) {
      for (unsigned other = 0; other < kLanes; ++other)
        together[other] = std::max(together[other], clocks.seen[lane][other]);
      together[lane] = now_;
    });
    for_lanes(lanes, [&](unsigned lane) { clocks.seen[lane] = together; });
  }
  ++now_;
}

void RaceDetector::release(std::size_t warp, Mask lanes) {
  if (warps_.empty()) return;
  for_lanes(lanes, [&](unsigned lane) { warps_[warp].released[lane] = now_; });
  ++now_;
}

}  // namespace clinic::simulator
