#pragma once

#include <string>

namespace clinic {

/// What compute-sanitizer wrote about one run.
struct SanitizerLog {
  bool clean = false;   ///< It ran to the end, and found nothing.
  std::string finding;  ///< Its first report or complaint, if any.

  static SanitizerLog parse(const std::string& text);
};

}  // namespace clinic
