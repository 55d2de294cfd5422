#include "simulator/program.h"

#include <cstring>
#include <list>

#include "simulator/faults.h"

namespace clinic::simulator {
namespace {

constexpr std::uint64_t kOperationsWorthCounting = 4'000'000;
/// Blocks run one by one unless they wait for each other, and then as many as fit in this.
constexpr std::size_t kMostResidentBytes = std::size_t{1} << 30;
constexpr std::size_t kMostResidentBlocks = 1024;

std::size_t blocks_that_fit(const Kernel& kernel, const Shape& shape) {
  const std::size_t thread_bytes = (kernel.registers * sizeof(std::uint64_t)) + kernel.local_bytes;
  const std::size_t shared_bytes = kernel.dynamic_shared_start + shape.dynamic_shared_bytes;
  const std::size_t block_bytes =
      ((shape.threads() + kLanes) * thread_bytes) + (shared_bytes * RaceDetector::kBytesACell);
  if (block_bytes > kMostResidentBytes) throw unsupported("a block that needs so much memory");
  return std::min(kMostResidentBytes / block_bytes, kMostResidentBlocks);
}

/// Finds blocks that wait for what will never come. A turn that changes nothing is the same as
/// every turn after it, which holds however slow this machine is.
class Standstill {
 public:
  /// To be asked after each turn.
  bool has_come(const Grid& grid, const std::list<Block>& resident, bool any_started_or_ended) {
    quiet_turns_ = any_started_or_ended ? 0 : quiet_turns_ + 1;
    // A look costs more than a turn, so ever rarer pairs of turns are compared.
    if (quiet_turns_ < kFirstLook) return false;
    if (std::has_single_bit(quiet_turns_)) before_ = state_of(grid, resident);
    return std::has_single_bit(quiet_turns_ - 1) && before_ == state_of(grid, resident);
  }

 private:
  static constexpr std::uint64_t kFirstLook = 64;

  static std::vector<std::uint64_t> state_of(const Grid& grid, const std::list<Block>& resident) {
    std::vector<std::uint64_t> state{grid.changes};
    for (const Block& block : resident) state.push_back(block.fingerprint());
    return state;
  }

  std::uint64_t quiet_turns_ = 0;
  std::vector<std::uint64_t> before_;
};

/// Returns how many blocks ran.
std::size_t run_blocks(Grid& grid, const Patience& patience) {
  const std::size_t room = blocks_that_fit(*grid.kernel, grid.shape);
  std::size_t started = 0;
  const auto wants_more = [&] {
    return started < grid.shape.blocks() &&
           (grid.counter == nullptr || grid.executed < kOperationsWorthCounting);
  };
  std::list<Block> resident;
  Standstill standstill;
  std::uint64_t last_ended = 0;
  grid.deadline = patience.operations_a_block;
  for (bool any_ended = false; wants_more() || !resident.empty();) {
    if (std::chrono::steady_clock::now() > patience.until) {
      if (!patience.seems_endless(last_ended, grid.executed - last_ended))
        throw unsupported("a kernel that takes so long");
      grid.deadline = 0;
    }
    const bool adds_one = !any_ended && resident.size() < room && wants_more();
    if (adds_one) resident.emplace_back(grid).start(started++);
    any_ended = false;
    for (auto block = resident.begin(); block != resident.end();) {
      if (block->run()) {
        any_ended = true;
        last_ended = grid.executed;
        grid.deadline = last_ended + patience.operations_a_block;
        if (!wants_more()) {
          block = resident.erase(block);
          continue;
        }
        block->start(started++);
      }
      ++block;
    }
    if (standstill.has_come(grid, resident, adds_one || any_ended)) grid.deadline = 0;
  }
  return started;
}

}  // namespace

Program::Program(std::string_view text, Memory& memory) : ptx_(parse_ptx(text)), memory_(&memory) {
  for (const Variable& variable : ptx_.variables) {
    if (variable.space != "global" && variable.space != "const") continue;
    globals_[variable.name] = memory.allocate(variable.bytes);
  }
  for (const Variable& variable : ptx_.variables) {
    if (!variable.values.empty()) initialise(variable);
  }
}

void Program::initialise(const Variable& variable) {
  const Type type = variable.type.value_or(kWord);
  std::byte* place =
      memory_->find(this->variable(variable.name), variable.values.size() * type.bytes);
  if (place == nullptr) throw unsupported("the initial value of " + variable.name);
  for (const Term& value : variable.values) {
    const std::uint64_t bits = this->variable(value.name) + value.bits_as(type);
    std::memcpy(place, &bits, type.bytes);
    place += type.bytes;
  }
}

Address Program::variable(const std::string& name) const {
  const auto found = globals_.find(name);
  return found == globals_.end() ? 0 : found->second;
}

const Kernel& Program::kernel(const std::string& name) {
  if (const auto decoded = kernels_.find(name); decoded != kernels_.end()) return decoded->second;
  const Function* entry = ptx_.find(name);
  if (entry == nullptr || !entry->is_kernel) throw unsupported("a kernel that is not in the PTX");
  return kernels_[name] = decode(ptx_, *entry, globals_, *memory_);
}

void launch(const Kernel& kernel, const Shape& shape, const void* const* arguments, Memory& memory,
            const Patience& patience, Counts* counts) {
  for (const auto& [address, bytes] : kernel.parameters)
    std::memcpy(memory.find(address, bytes), *arguments++, bytes);
  std::optional<Counter> counter;
  if (counts != nullptr) counter.emplace(kernel);
  Grid grid{&kernel, shape, &memory, counter ? &*counter : nullptr};
  const auto ran = static_cast<double>(run_blocks(grid, patience));
  if (counts != nullptr)
    *counts = {kernel.name, shape.blocks(),
               counter->tallies(static_cast<double>(shape.blocks()) / ran)};
}

}  // namespace clinic::simulator
