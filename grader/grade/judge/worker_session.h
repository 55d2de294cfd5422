#pragma once

#include <memory>
#include <vector>

#include "protocol/device.h"

namespace clinic {

class RemoteDevice;

/// A running worker, with device memory that is kept from one problem to the next.
class WorkerSession {
 public:
  struct Slot {
    Address address = 0;
    std::size_t bytes = 0;
  };
  /// What another process must know to go on with the same worker.
  struct State {
    Session session;
    std::vector<Slot> slots{};
  };

  /// @param device one that has been opened
  WorkerSession(std::unique_ptr<RemoteDevice> device, State state);
  WorkerSession(const WorkerSession&) = delete;
  WorkerSession& operator=(const WorkerSession&) = delete;
  ~WorkerSession();

  /// Memory for a problem's `index`th buffer: at least `bytes`, or if `exact` not a byte more.
  Address slot(std::size_t index, std::size_t bytes, bool exact, Memory memory);

  RemoteDevice& device() { return *device_; }
  [[nodiscard]] const Session& session() const { return state_.session; }
  [[nodiscard]] const State& state() const { return state_; }

 private:
  std::unique_ptr<RemoteDevice> device_;
  State state_;
};

}  // namespace clinic
