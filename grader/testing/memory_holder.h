#pragma once

#include "host/grading_host.h"
#include "protocol/remote_device.h"

namespace clinic {

/// Another process that holds a part of the card's memory for as long as it lives.
class MemoryHolder {
 public:
  explicit MemoryHolder(const GradingHost& host) : worker_(host.worker_command()) {
    worker_.open({.trace = false});
  }

  /// Takes whatever is free beyond these bytes.
  void leave_free(std::size_t bytes) {
    if (const std::size_t free = free_bytes(); free > bytes)
      worker_.allocate(free - bytes, Memory::device);
  }

  std::size_t free_bytes() { return worker_.free_bytes(); }

 private:
  RemoteDevice worker_;
};

}  // namespace clinic
