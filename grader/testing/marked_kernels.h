#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/text.h"

// The kernels in testing/kernels/LESSON/ say in comments what must become of them:
//   expect:     the statuses that a GPU may give
//   simulator:  "right", or the causes for which the simulator may stop; if absent, it is not tried
//   says:       words that the message must have
//   needs:      the oldest architecture on which all this holds, such as sm_80

namespace clinic {

/// What follows "// NAME: " in the file.
inline std::optional<std::string> mark_of(const fs::path& kernel, const std::string& name) {
  const std::string start = "// " + name + ": ";
  for (const std::string& line : lines_of(read_file(kernel))) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return std::nullopt;
}

/// Those with a `simulator` line, or those without.
inline std::vector<fs::path> marked_kernels(bool for_simulator) {
  std::vector<fs::path> kernels;
  for (const fs::path& lesson : sorted_entries("grader/testing/kernels")) {
    for (const fs::path& kernel : sorted_entries(lesson)) {
      if (mark_of(kernel, "simulator").has_value() == for_simulator) kernels.push_back(kernel);
    }
  }
  return kernels;
}

inline std::string lesson_of_kernel(const fs::path& kernel) {
  return kernel.parent_path().filename();
}

/// "21_grid_sync"
inline std::string test_name_of(const fs::path& kernel) {
  return lesson_of_kernel(kernel).substr(0, 2) + "_" + kernel.stem().string();
}

}  // namespace clinic
