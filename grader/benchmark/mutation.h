#pragma once

// Small faults, put into a right kernel's source one at a time.

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clinic {

enum class Mutator : std::uint8_t {
  drop_barrier,
  drop_fence,
  drop_bounds_check,
  plain_atomic,
  shrink_array,
  off_by_one,
  narrow_index,
};

/// In the order of Mutator.
inline constexpr std::array kMutatorNames{
    "drop a barrier",  "drop a fence",  "drop a bounds check", "make an atomic plain",
    "shrink an array", "be off by one", "narrow an index"};

/// What a mutation does to the text. It stays the same when other parts of the file change.
struct LineChange {
  std::string after;  ///< The line of code before, which tells equal lines apart.
  std::string line;
  std::string becomes;

  // NOLINTNEXTLINE(modernize-use-nullptr): the compiler's own comparison with 0
  auto operator<=>(const LineChange&) const = default;
};

struct Mutation {
  Mutator mutator{};
  LineChange change;
  int line_number = 0;
  bool is_in_solve = false;  ///< It then changes the launch, and not the PTX.
  std::string text;          ///< The whole file.
};

/// Every mutation of a kernel file, which must be laid out by clang-format. Some may not compile.
/// None changes a loop's step, its counter's type or a loop that waits, since that could make it
/// endless.
std::vector<Mutation> mutations_of(std::string_view source);

/// PTX without what differs when the same code moves within its file.
std::string without_line_information(std::string_view ptx);

}  // namespace clinic
