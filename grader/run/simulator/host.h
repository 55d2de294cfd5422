#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <future>
#include <list>
#include <mutex>

#include "simulator/captures.h"
#include "simulator/card.h"
#include "simulator/program.h"
#include "simulator/transfers.h"

namespace clinic::simulator {

/// What the CUDA runtime's functions work on. A module's host code runs natively, and finds those
/// functions in this program before it finds them in CUDA's library.
class Host {
 public:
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

  // In a stream that is being captured, these three only add a node to its graph.
  cudaError_t launch(const void* function, const Shape& shape, void* const* arguments);
  /// Either side may be on the host.
  /// @param waits whether the host waits for a copy to or from its memory, as in cudaMemcpy
  cudaError_t copy(void* to, const void* from, std::size_t bytes, Handle stream, bool waits);
  cudaError_t fill(void* to, int byte, std::size_t bytes, Handle stream);

  Transfer transfer(Handle stream);
  cudaError_t run_node(NodeWork& node, Handle stream);

  cudaError_t check_launch(const void* function, const Shape& shape, void* const* arguments);
  /// Copies the arguments of a launch that has been checked.
  KernelWork kernel_work(const void* function, const Shape& shape, void* const* arguments);
  [[nodiscard]] bool can_copy(const void* to, const void* from, std::size_t bytes) const;

  /// For a call that is about to start.
  void set_limits(double seconds, bool is_sample);

  Memory memory;
  Graphs graphs;
  Captures captures{graphs, memory.streams};
  std::list<Program> programs;
  std::map<const void*, Symbol> symbols;  ///< By the address of its stand-in on the host.
  cudaError_t last_error = cudaSuccess;
  std::string last_refusal;  ///< Why, if `last_error` is that of a launch.
  Requests requests;
  bool has_own_streams = false;

  bool counts_every_block = false;
  /// If it is set, it is given each launch, and a function that runs and counts that launch.
  std::function<void(const Kernel&, const Shape&, const std::function<Counts()>&)> on_launch;
  Work work;                   ///< Since it was last cleared,
  std::size_t operations = 0;  ///< and how many launches, copies and fills that made.

  std::recursive_mutex mutex;

 private:
  const Kernel& kernel_of(const void* function);
  cudaError_t fill_rows(const cudaMemsetParams& rows, Handle stream);
  void end_sample();
  void spend(std::uint64_t effort);
  void conclude(const std::exception_ptr& error);

  std::chrono::steady_clock::time_point until_ = std::chrono::steady_clock::time_point::max();
  std::optional<std::uint64_t> effort_left_;  ///< In a sample.
  std::optional<std::promise<void>> outcome_;
};

template <class Object>
Handle handle_of(Object* stream_or_event) {
  return reinterpret_cast<Handle>(stream_or_event);
}

/// Throws if a shared object needs a CUDA function that this program lacks.
void check_imports(std::span<const std::byte> image);

}  // namespace clinic::simulator
