#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clinic {

/// One paragraph of compute-sanitizer's log: a finding, or a complaint of the tool's own.
struct SanitizerReport {
  enum class Kind : std::uint8_t {
    race,
    divergence,     ///< A barrier or warp operation that threads miss, or that has a wrong mask.
    async_barrier,  ///< The use of an mbarrier, which is behind cuda::barrier and cuda::pipeline.
    tool_failure,   ///< The tool could not follow the kernel, as when it lacks memory.
    other,
  };

  Kind kind = Kind::other;
  std::string text;                ///< Shortened for people.
  std::vector<std::string> files;  ///< That its source lines are in, without their folders.
  /// Whether it names a function of libcu++ or of cooperative groups.
  bool in_synchronisation_library = false;
};

/// What compute-sanitizer wrote about one run.
struct SanitizerLog {
  bool clean = false;  ///< It ran to the end, and found nothing.
  std::vector<SanitizerReport> reports;

  static SanitizerLog parse(const std::string& text);
};

}  // namespace clinic
