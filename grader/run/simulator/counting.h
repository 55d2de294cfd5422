#pragma once

#include <unordered_map>
#include <vector>

#include "protocol/counts.h"
#include "simulator/kernel.h"

namespace clinic::simulator {

/// By warps. More of one kernel would add time, and tell nothing new.
constexpr std::uint64_t kOperationsWorthCounting = 4'000'000;

/// What a request costs, and the least that its bytes could.
struct Cost {
  unsigned actual = 0;
  unsigned ideal = 0;
};

/// The 32-byte sectors that a warp's request to global memory touches.
Cost sectors_of(const Lanes& addresses, Mask lanes, unsigned bytes);

/// The passes that a warp's request makes through the 32 banks of shared memory.
Cost wavefronts_of(const Lanes& addresses, Mask lanes, unsigned bytes);

/// Counts one launch, operation by operation.
class Counter {
 public:
  explicit Counter(const Kernel& kernel) : kernel_(&kernel), tallies_(kernel.ops.size()) {}

  void count_instruction(const Op& op, Mask lanes) {
    Tally& tally = entry_of(op).tally;
    tally.executed += 1;
    tally.lanes += std::popcount(lanes);
  }

  void count_access(const Op& op, Space space, Use use, const Lanes& addresses, Mask lanes);

  /// Merged by line and kind, and multiplied by `scale`.
  [[nodiscard]] std::vector<Tally> tallies(double scale) const;

 private:
  struct Entry {
    Tally tally;
    std::pair<unsigned, int> example_merit{};  ///< Its waste, and then its lanes.
  };

  Entry& entry_of(const Op& op) {
    return tallies_[static_cast<std::size_t>(&op - kernel_->ops.data())];
  }

  void count_repeats(Entry& entry, Use use, const Lanes& addresses, Mask lanes);

  const Kernel* kernel_;
  std::vector<Entry> tallies_;
  std::array<std::pair<Address, Mask>, 4> latest_stores_{};  ///< By their first lane's address.
  std::unordered_map<Address, std::size_t> atomics_;
  std::pair<std::size_t, const Entry*> most_atomics_{};
};

}  // namespace clinic::simulator
