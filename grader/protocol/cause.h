#pragma once

#include <cstdint>

namespace clinic {

/// Why a kernel failed. Decisions read this, and never a message's text.
enum class Cause : std::uint8_t {
  unknown,
  bad_access,
  race,           ///< Between threads, blocks or streams.
  divergence,     ///< A barrier or a warp operation that some threads miss.
  uninitialised,  ///< The use of a value that nothing wrote.
  endless,
  unsupported,     ///< By the simulator, which says nothing of the kernel.
  out_of_time,     ///< The simulator gave up on a kernel that was still making progress.
  launch_refused,  ///< The message says which limit the launch is past.
};

}  // namespace clinic
