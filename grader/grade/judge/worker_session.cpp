#include "judge/worker_session.h"

#include <utility>

#include "protocol/remote_device.h"

namespace clinic {

WorkerSession::WorkerSession(std::unique_ptr<RemoteDevice> device, State state)
    : device_(std::move(device)), state_(std::move(state)) {}

WorkerSession::~WorkerSession() = default;

Address WorkerSession::slot(std::size_t index, std::size_t bytes, bool exact, Memory memory) {
  constexpr std::size_t kGranule = std::size_t{2} << 20;
  // Each kind has slots of its own, since problems take turns and pinning is slow.
  constexpr std::size_t kKinds = 3;
  index = (kKinds * index) + static_cast<std::size_t>(memory);
  if (index >= state_.slots.size()) state_.slots.resize(index + 1);
  Slot& slot = state_.slots[index];
  const std::size_t wanted = exact ? bytes : (bytes + kGranule - 1) / kGranule * kGranule;
  if (slot.address == 0 || (exact ? slot.bytes != wanted : slot.bytes < wanted)) {
    if (slot.address != 0) device_->release(std::exchange(slot, {}).address);
    slot = {device_->allocate(wanted, memory), wanted};
  }
  return slot.address;
}

}  // namespace clinic
