#pragma once

#include <string>

#include "protocol/device.h"

namespace clinic::simulator {

/// What the simulator cannot do, which says nothing of the kernel.
inline DeviceError unsupported(const std::string& what) {
  return DeviceError("the simulator does not support " + what, Cause::unsupported);
}

}  // namespace clinic::simulator
