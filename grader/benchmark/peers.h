#pragma once

#include <string>
#include <vector>

#include "course/lesson.h"
#include "host/grading_host.h"

// The vendors' libraries that a lesson's reference is measured against.

namespace clinic {

/// One way of solving a lesson's problem with a C++ library.
struct CompiledPeer {
  std::string library;  ///< "cuBLAS"
  fs::path file;
  fs::path module;
};

struct PeerTime {
  std::string name;
  double seconds = 0;
};

/// The lesson's files named LIBRARY.cu or LIBRARY_form.cu, and where their modules are to go.
std::vector<CompiledPeer> peers_of(const Lesson& lesson, const fs::path& folder);

void compile_peer(const GradingHost& host, const Lesson& lesson, const CompiledPeer& peer);

/// What the lesson's pytorch.py measures at this size, if it has one. Hold the exclusive lock.
std::vector<PeerTime> pytorch_times(const Lesson& lesson, std::size_t size);

}  // namespace clinic
