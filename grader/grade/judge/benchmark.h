#pragma once

#include <cmath>
#include <cstddef>
#include <functional>

namespace clinic {

class Gpu;

/// What a lesson sizes its benchmark by.
struct Capacity {
  std::size_t multiprocessors = 0;
  /// The most that a problem's buffers may take together: several times L2, where memory allows.
  std::size_t bytes = 0;

  /// How many items of this size fit. It is odd, so that a kernel is timed with its tail.
  [[nodiscard]] std::size_t items(std::size_t bytes_each) const {
    return ((bytes / bytes_each) - 1) | 1;
  }
};

/// The fewest instructions that an item needs on the unit that does most of the work.
struct Arithmetic {
  const char* unit = "fp32";         ///< Or "fp64", "int32", "dp4a", "mma" or "wgmma".
  double instructions_per_item = 0;  ///< On tensor cores, single multiply-adds.
};

/// The least that a whole problem needs.
struct Amounts {
  double bytes = 0;
  double operations = 0;
  double instructions = 0;  ///< On the unit that Arithmetic names.

  /// How many times as long a problem may take as a smaller one does.
  [[nodiscard]] double growth_from(const Amounts& smaller) const {
    return std::fmax(bytes / smaller.bytes, operations / smaller.operations);
  }
};

/// The problem that is timed. It is set anew, with fresh data, for every sample.
struct Benchmark {
  /// Sets a problem of any size, calls solve() once, and checks the answer: usually the very
  /// function that the test cases call.
  std::function<void(Gpu&, std::size_t)> problem;
  std::size_t size = 0;            ///< Halved where the baseline would take too long.
  double bytes_per_item = 0;       ///< The fewest that must be read and written, over `size`.
  double operations_per_item = 0;  ///< The fewest floating-point operations; an FMA is two.
  Arithmetic arithmetic{};
  /// The largest size that the contract allows, or 0 if it has no limit. No larger one is timed,
  /// and one call at this size is checked.
  std::size_t largest = 0;
  /// For a fault on the SM, which slow DRAM would hide. lesson_benchmark() is then called again
  /// with a capacity that fits in L2, and that problem is timed with its data already there.
  bool in_cache = false;
  /// For work that is not in proportion to the size, such as a matrix product whose size is the
  /// length of a side. It takes the place of the three figures for an item.
  std::function<Amounts(std::size_t)> amounts{};

  [[nodiscard]] Amounts amounts_at(std::size_t any_size) const {
    if (amounts) return amounts(any_size);
    const auto items = static_cast<double>(any_size);
    return {bytes_per_item * items, operations_per_item * items,
            arithmetic.instructions_per_item * items};
  }
};

using BenchmarkFor = std::function<Benchmark(const Capacity&)>;

}  // namespace clinic

/// Each lesson's test.cpp defines this.
clinic::Benchmark lesson_benchmark(const clinic::Capacity& capacity);
