#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <vector>

#include "worker/trace.h"

namespace clinic {

/// Records every GPU operation of this process through CUPTI's activity records. Unlike events they
/// see all streams, and unlike counters they need no permission.
class CuptiRecorder {
 public:
  /// Nothing where CUPTI cannot start. Work on `own_stream` is the worker's and is left out.
  static std::optional<CuptiRecorder> start(cudaStream_t own_stream);

  /// The operations since the last call. Synchronise first.
  [[nodiscard]] std::vector<Operation> take() const;

  /// The time on the operations' clock.
  static std::uint64_t now_ns();
  static void stop();

 private:
  explicit CuptiRecorder(std::uint32_t own_stream) : own_stream_(own_stream) {}

  std::uint32_t own_stream_;
};

}  // namespace clinic
