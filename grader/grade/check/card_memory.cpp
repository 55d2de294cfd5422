#include "check/card_memory.h"

#include <algorithm>

namespace clinic {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
// A context takes 526 MiB on a card of 132 SMs. Half of that is the stacks of its threads.
constexpr std::size_t kContextBytesAnSm = 4 * kMebibyte;
constexpr std::size_t kStackBytesAnSm = 2 * kMebibyte;
constexpr std::size_t kCaseBytes = 128 * kMebibyte;
constexpr std::size_t kSmallCaseBytes = 16 * kMebibyte;

template <class Object, class Action>
std::unique_ptr<Object, Action> at_scope_end(Object& object, Action action) {
  return {&object, action};
}

}  // namespace

CardMemory::Share::Share(CardMemory& memory, std::size_t bytes)
    : memory_(&memory), bytes_(std::min(bytes, memory.total_)) {
  const std::scoped_lock turn(memory.turn_);
  std::unique_lock lock(memory.mutex_);
  memory.freed_.wait(lock, [&] { return memory.free_ >= bytes_; });
  memory.free_ -= bytes_;
}

void CardMemory::Share::shrink_to(std::size_t bytes) {
  const std::size_t freed = bytes_ - std::min(bytes_, bytes);
  bytes_ -= freed;
  const std::scoped_lock lock(memory_->mutex_);
  memory_->free_ += freed;
  memory_->freed_.notify_all();
}

CasesReport CardMemory::run_cases(CardMemory* memory, JudgeProcess& judge, const CasesJob& job,
                                  const Programs& programs, std::size_t tool_bytes) {
  if (memory == nullptr) return judge.run_cases(programs);
  const std::size_t bytes = context_bytes(job.card) + job.heap_bytes + tool_bytes +
                            (job.mode == CasesMode::sanitized ? kSmallCaseBytes : kCaseBytes);
  judge.await_start();
  memory->openings_.acquire();
  auto opening = at_scope_end(memory->openings_, [](auto* openings) { openings->release(); });
  Share share(*memory, bytes);
  // Before the share is given back, also after an error.
  const auto ending = at_scope_end(judge, [](JudgeProcess* process) { process->end(); });
  judge.await_open();
  if (job.drop_stacks) share.shrink_to(bytes - (kStackBytesAnSm * job.card.multiprocessors));
  opening.reset();
  return judge.run_cases(programs);
}

std::size_t context_bytes(const Card& card) { return kContextBytesAnSm * card.multiprocessors; }

}  // namespace clinic
