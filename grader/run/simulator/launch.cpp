// Runs a launch's blocks: one by one, unless they wait for each other.

#include <algorithm>
#include <cstring>
#include <list>

#include "simulator/card.h"
#include "simulator/faults.h"
#include "simulator/program.h"

namespace clinic::simulator {
namespace {

constexpr std::size_t kMostResidentBytes = std::size_t{1} << 30;
constexpr std::size_t kMostResidentBlocks = 1024;
/// Blocks that keep changing memory may still be waiting for one that has not started.
constexpr std::uint64_t kTurnsBeforeMoreBlocks = 4096;

std::size_t blocks_that_fit(const Kernel& kernel, const Shape& shape) {
  const std::size_t thread_bytes =
      (kernel.registers * sizeof(std::uint64_t)) + (2 * kernel.local_bytes);
  const std::size_t shared_bytes = kernel.dynamic_shared_start + shape.dynamic_shared_bytes;
  const std::size_t block_bytes =
      ((shape.threads() + kLanes) * thread_bytes) + (shared_bytes * sizeof(Cell) / 2);
  if (block_bytes > kMostResidentBytes) throw unsupported("a block that needs so much memory");
  return std::min(kMostResidentBytes / block_bytes, kMostResidentBlocks);
}

/// The first two, the last two, and two neighbours in the middle, in order.
std::vector<std::size_t> sample_of(const Shape& shape) {
  const std::size_t blocks = shape.blocks();
  const std::size_t middle = (blocks / 2) + (shape.grid[1] % 2 == 0 ? shape.grid[0] / 2 : 0);
  const std::size_t neighbour = middle + (shape.grid[1] > 1 ? shape.grid[0] : 1);
  std::vector<std::size_t> sample{0, 1, middle, neighbour, blocks - 2, blocks - 1};
  std::erase_if(sample, [&](std::size_t block) { return block >= blocks; });
  std::ranges::sort(sample);
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

/// Proves that blocks wait for what will never come: their state repeats, and memory has not
/// changed in between. That holds however slow this machine is.
class Standstill {
 public:
  /// To be asked after each turn.
  /// @param quiet_turns since a block last started or ended
  bool has_come(Grid& grid, const std::list<Block>& resident, std::uint64_t quiet_turns) {
    // A look costs more than a turn, so ever rarer turns are kept.
    const bool reads_clock = !grid.kernel->follows_clock.empty();
    if (quiet_turns < (reads_clock ? kFirstLookWithClock : kFirstLook)) return false;
    const std::uint64_t since = quiet_turns - std::bit_floor(quiet_turns);
    if (since == 0) {
      changes_ = grid.changes;
      before_ = state_of(resident);
      return false;
    }
    if (changes_ != grid.changes) return false;
    if (!reads_clock)
      return (since == 1 || since == kCommonPeriod) && before_ == state_of(resident);
    // The state leaves out readings of the clock, so any wait for the clock must end in between.
    if (since < kTurnsWithClock) grid.clock += kHourOrSo + (random_bits(0, quiet_turns) >> 32);
    return since == kTurnsWithClock && before_ == state_of(resident);
  }

 private:
  static constexpr std::uint64_t kFirstLook = 16;
  static constexpr std::uint64_t kCommonPeriod = 12;
  static constexpr std::uint64_t kFirstLookWithClock = 64;
  static constexpr std::uint64_t kTurnsWithClock = 60;
  static constexpr std::uint64_t kHourOrSo = std::uint64_t{1} << 42;

  static std::vector<std::size_t> state_of(const std::list<Block>& resident) {
    std::vector<std::size_t> state;
    for (const Block& block : resident) state.push_back(block.fingerprint());
    return state;
  }

  std::uint64_t changes_ = 0;
  std::vector<std::size_t> before_;
};

class Scheduler {
 public:
  explicit Scheduler(Grid& grid)
      : grid_(&grid), room_(blocks_that_fit(*grid.kernel, grid.shape)), effort_(grid.effort()) {
    if (!grid.patience.sample_effort) return;
    sample_ = sample_of(grid.shape);
    grid.effort_a_warp = *grid.patience.sample_effort / sample_.size() / grid.shape.warps();
  }

  void run() {
    Standstill standstill;
    for (bool is_stalled = false; has_next() || !resident_.empty();) {
      grid_->expect_time_left();
      ++quiet_turns_;
      if (resident_.empty() || is_stalled || quiet_turns_ % kTurnsBeforeMoreBlocks == 0)
        double_the_blocks();
      const std::uint64_t changes = grid_->changes;
      const bool any_ended = take_turn();
      is_stalled = !any_ended && changes == grid_->changes;
      // In a sample, each warp's limit ends the wait.
      if (sample_.empty() && standstill.has_come(*grid_, resident_, quiet_turns_)) stop();
    }
  }

  [[nodiscard]] std::size_t started() const { return started_; }
  [[nodiscard]] Launched outcome() const {
    return {started_ == grid_->shape.blocks() && !any_cut_short_, grid_->effort() - effort_};
  }

 private:
  [[nodiscard]] bool has_next() const {
    if (started_ == grid_->shape.blocks()) return false;
    if (grid_->counter != nullptr)
      return grid_->patience.counts_every_block || grid_->executed < kOperationsWorthCounting;
    if (sample_.empty() || started_ < sample_.size()) return true;
    // The rest run too if they all can, since later launches then know their inputs.
    const std::uint64_t spent = outcome().effort;
    const std::uint64_t allowed = *grid_->patience.sample_effort;
    return !any_cut_short_ && spent < allowed &&
           spent / std::max<std::size_t>(started_, 1) <= allowed / grid_->shape.blocks();
  }

  std::size_t next_block() {
    quiet_turns_ = 0;
    if (started_++ < sample_.size()) return sample_[started_ - 1];
    while (std::ranges::binary_search(sample_, in_order_)) ++in_order_;
    return in_order_++;
  }

  void double_the_blocks() {
    const std::size_t wanted = std::clamp<std::size_t>(2 * resident_.size(), 1, room_);
    while (resident_.size() < wanted && has_next())
      resident_.emplace_back(*grid_).start(next_block());
  }

  /// Whether any block ended.
  bool take_turn() {
    bool any_ended = false;
    for (auto block = resident_.begin(); block != resident_.end();) {
      const Block::Turn turn = block->run();
      if (turn != Block::Turn::may_be_waiting) {
        any_ended = true;
        any_cut_short_ = any_cut_short_ || turn == Block::Turn::cut_short;
        quiet_turns_ = 0;
        if (!has_next()) {
          block = resident_.erase(block);
          continue;
        }
        block->start(next_block());
      }
      ++block;
    }
    return any_ended;
  }

  void stop() {
    if (started_ < grid_->shape.blocks())
      throw unsupported("so many blocks that wait for each other");
    if (!grid_->patience.runs_alone)
      throw unsupported("a kernel that waits for the host or for another stream");
    grid_->is_stuck = true;
  }

  Grid* grid_;
  std::size_t room_;
  std::uint64_t effort_;  ///< At the start.
  std::vector<std::size_t> sample_;
  std::list<Block> resident_;
  std::size_t started_ = 0;
  std::size_t in_order_ = 0;
  std::uint64_t quiet_turns_ = 0;
  bool any_cut_short_ = false;
};

}  // namespace

Launched launch(const Kernel& kernel, const Shape& shape, const void* const* arguments,
                Memory& memory, const Patience& patience, Counts* counts) {
  memory.streams.begin(shape.stream);
  for (const auto& [address, bytes] : kernel.parameters) {
    Region* region = memory.place_of(address, bytes).region;
    if (region == nullptr) throw unsupported("a kernel whose parameters were freed");
    std::memcpy(region->values(0, bytes), *arguments++, bytes);
    region->fill({.bytes = bytes});
  }
  std::optional<Counter> counter;
  if (counts != nullptr) counter.emplace(kernel);
  Grid grid{&kernel, shape, &memory, patience, counter ? &*counter : nullptr};
  if (shape.is_cooperative) grid.workspace = memory.allocate(2 * sizeof(unsigned));

  Scheduler scheduler(grid);
  scheduler.run();
  memory.release(grid.workspace);
  if (counts != nullptr) {
    const double scale =
        static_cast<double>(shape.blocks()) / static_cast<double>(scheduler.started());
    *counts = {
        kernel.name,      shape.blocks(),  counter->tallies(scale),
        kernel.file_name, shape.threads(), own_shared_bytes(kernel) + shape.dynamic_shared_bytes};
  }
  if (patience.sample_effort && !scheduler.outcome().is_whole) memory.forget_values();
  return scheduler.outcome();
}

}  // namespace clinic::simulator
