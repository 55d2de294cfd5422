#pragma once

#include <thread>

#include "host/grading_host.h"
#include "protocol/remote_device.h"

namespace clinic {

/// Another process that keeps the GPU busy for about `duty` of the time, and takes no turns.
class GpuLoad {
 public:
  GpuLoad(const GradingHost& host, double duty) : worker_(host.worker_command()) {
    worker_.open({.trace = false});
    spinner_ = std::jthread([this, duty](const std::stop_token& stop) {
      constexpr std::size_t kBytes = std::size_t{512} << 20;
      const Address buffer = worker_.allocate(2 * kBytes, Memory::device);
      while (!stop.stop_requested()) {
        const Stopwatch watch;
        worker_.copy(buffer, buffer + kBytes, kBytes);
        if (duty == 1) worker_.stolen_share();  // A long kernel, which needs time slices.
        std::this_thread::sleep_for(
            std::chrono::duration<double>(watch.seconds() * ((1 / duty) - 1)));
      }
    });
  }

 private:
  RemoteDevice worker_;
  std::jthread spinner_;
};

}  // namespace clinic
