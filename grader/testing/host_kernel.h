#pragma once

#include <string>

namespace clinic {

/// A kernel for the host worker that claims a speedup of 20 unless its body says otherwise.
/// @param preamble further includes and declarations
inline std::string host_kernel(const std::string& body, const std::string& preamble = "") {
  return preamble + R"(#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include "lesson.h"
double gpu_seconds = 1e-4, bytes_to_host = 0, stray_operations = 0, launches = 1, blocks = 2;
void solve(const Args& args, cudaStream_t) {
  [[maybe_unused]] const bool timed = args.n > 100000;
)" + body +
         "\n}\n";
}

}  // namespace clinic
