#pragma once

#include "simulator/block.h"

namespace clinic::simulator {

/// The bytes behind a generic address, for one lane. Fails the warp if there are none.
std::byte* locate(Warp& warp, const Op& op, unsigned lane, Address address, unsigned bytes,
                  Use use);

/// A warp's request to memory, checked for bounds and alignment, and counted.
class Request {
 public:
  Request(Warp& warp, const Op& op, Mask lanes, Use use);

  [[nodiscard]] const std::byte* read(unsigned lane) const;
  void write(unsigned lane, const void* bytes) const;

 private:
  void watch(unsigned lane, bool changes) const;

  Warp* warp_;
  const Op* op_;
  Use use_;
  Lanes addresses_;  ///< Generic ones.
  std::array<std::byte*, kLanes> places_;
  Mask in_shared_ = 0;
};

}  // namespace clinic::simulator
