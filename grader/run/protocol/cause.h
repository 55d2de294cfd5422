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
  unsupported,       ///< By the simulator, which says nothing of the kernel.
  out_of_time,       ///< The simulator gave up on a kernel that was still making progress.
  launch_refused,    ///< The message says which limit the launch is past.
  kernel_fault,      ///< The GPU stopped a kernel, and does not say where.
  out_of_resources,  ///< Memory, disk or processes, which other jobs on the machine also use.
  suspended,         ///< A process was stopped from outside, and was not continued.
  broken_lesson,     ///< A file of the lesson's own does not compile.
};

/// Whether it is a fault even in a kernel that gave the right answer.
constexpr bool is_hazard(Cause cause) {
  return cause == Cause::bad_access || cause == Cause::race || cause == Cause::divergence ||
         cause == Cause::uninitialised;
}

/// Whether a lack of memory can show as this. CUDA refuses a launch whose stacks do not fit.
constexpr bool may_be_lack_of_memory(Cause cause) {
  return cause == Cause::out_of_resources || cause == Cause::launch_refused;
}

}  // namespace clinic
