#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/sandbox.h"

namespace clinic {

/// Where the CUDA Toolkit's parts are.
struct Toolkit {
  fs::path nvcc;
  fs::path root;
  std::optional<fs::path> sanitizer;
  std::optional<fs::path> profiler;

  /// Looks at CUDACXX, PATH, CUDA_HOME and /usr/local/cuda. Throws, saying how to get nvcc.
  static Toolkit locate();

  /// Where a worker finds the CUDA runtime and CUPTI that go with this nvcc.
  [[nodiscard]] std::vector<fs::path> library_folders() const;

  /// nvcc with these arguments, limited and confined. It can write only to `folder`.
  [[nodiscard]] Command nvcc_command(const std::vector<std::string>& arguments,
                                     const fs::path& folder, const Sandbox& sandbox) const;
};

/// What nvcc says of itself and its host compiler.
struct CompilerFacts {
  std::string version;  ///< "13.0.88"
  int major = 0;
  std::string host_compiler;
  std::vector<int> architectures;
  std::vector<fs::path> include_folders;

  /// Throws if nvcc or its host compiler does not run in this sandbox.
  static CompilerFacts query(const Toolkit& toolkit, const Sandbox& sandbox);

  /// The card's own architecture, or for a card newer than nvcc the newest that nvcc knows.
  [[nodiscard]] int nearest_architecture(int card) const;
};

}  // namespace clinic
