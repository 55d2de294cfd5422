#pragma once

#include <optional>

#include "sandbox/sandbox.h"
#include "support/files.h"

namespace clinic {

/// Why a test is skipped. Many containers, and any chroot, refuse bubblewrap its namespaces.
constexpr const char* kNeedsBubblewrap = "bwrap is not installed, or is refused here";

inline std::optional<fs::path> working_bubblewrap() {
  auto program = find_program("bwrap", folders_in("PATH"));
  const Command nothing{{"/bin/sh", "-c", "true"}, {}, "/", {}};
  if (program && run(Sandbox(*program, {}).confine(nothing, {})).succeeded()) return program;
  return std::nullopt;
}

}  // namespace clinic
