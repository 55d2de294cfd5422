#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/device.h"

namespace clinic {

/// One kernel, copy or memset, as the GPU recorded it.
struct Operation {
  std::uint64_t start_ns = 0;  ///< Both are 0 if it had not finished.
  std::uint64_t end_ns = 0;
  std::uint32_t stream = 0;
  std::size_t bytes_to_host = 0;
  std::optional<Launch> launch;
  std::size_t bytes_from_host = 0;
  bool is_pageable = false;
};

/// Charges the union of the intervals: overlap counts once, and gaps are the host's.
Work summarise(std::vector<Operation> operations);

/// The first 100,000, for a call that began at this time.
std::vector<Activity> activities_of(const std::vector<Operation>& operations,
                                    std::uint64_t start_ns);

}  // namespace clinic
