#pragma once

#include <sys/types.h>

#include <cstddef>

namespace clinic {

struct TreeUsage {
  std::size_t resident_bytes = 0;
  std::size_t tasks = 0;
};

/// What a process and its descendants use now.
TreeUsage measure_tree(pid_t root);

/// Kills a process, its group and its descendants, and waits until they have released everything.
void kill_tree(pid_t root);

}  // namespace clinic
