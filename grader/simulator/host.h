#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <future>
#include <list>
#include <mutex>

#include "simulator/program.h"

namespace clinic::simulator {

/// What the CUDA runtime's functions work on. A module's host code runs natively, and finds those
/// functions in this program before it finds them in CUDA's library.
class Host {
 public:
  static constexpr int kMultiprocessors = 4;
  static constexpr int kThreadsAMultiprocessor = 1024;
  static constexpr std::size_t kSharedBytes = std::size_t{48} << 10;
  /// On request. It is the most that any card allows, since the learner's may be any.
  static constexpr std::size_t kMostSharedBytes = std::size_t{227} << 10;

  struct Symbol {
    Program* program = nullptr;
    std::string name;
    std::size_t bytes =
        0;  ///< A variable's size, or the dynamic shared memory that a kernel asked for.
  };

  static Host& instance();

  /// Runs a module's code on a thread of its own, and throws the DeviceError that stops it, if any.
  /// The module never sees that error, since it might hide it or end the process.
  void run(const std::function<void()>& code);

  /// The body of a runtime function. Its error is kept for cudaGetLastError.
  static cudaError_t serve(const std::function<cudaError_t(Host&)>& body);

  cudaError_t launch(const void* function, const Shape& shape, void* const* arguments);
  /// Either side may be on the host.
  cudaError_t copy(void* to, const void* from, std::size_t bytes);
  cudaError_t fill(void* to, int byte, std::size_t bytes);

  Memory memory;
  std::list<Program> programs;
  std::map<const void*, Symbol> symbols;  ///< By the address of its stand-in on the host.
  cudaError_t last_error = cudaSuccess;

  Patience patience;
  bool counts_launches = false;
  Counts counts;               ///< Of the longest launch.
  Work work;                   ///< Since it was last cleared,
  std::size_t operations = 0;  ///< and how many launches, copies and fills that made.

  std::recursive_mutex mutex;

 private:
  std::byte* place_of(const void* pointer, std::size_t bytes);
  void conclude(const std::exception_ptr& error);

  std::optional<std::promise<void>> outcome_;
};

/// Throws if a shared object needs a CUDA function that this program lacks.
void check_imports(std::span<const std::byte> image);

}  // namespace clinic::simulator
