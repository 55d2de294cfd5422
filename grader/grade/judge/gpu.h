#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <ostream>
#include <type_traits>

#include "judge/problem_run.h"

// CUDA's own types. A lesson.h that uses one includes its header.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace clinic {

template <class T>
concept NarrowReal = std::same_as<T, __half> || std::same_as<T, __nv_bfloat16>;

/// The type in which a test sees an element.
template <class T>
using Wide = std::conditional_t<NarrowReal<T>, float, T>;

/// Random data that is made on the device. @see uniform()
template <class T>
struct Uniform {
  std::size_t count;
  Pattern pattern;
};

/// `count` values from `low` to `high`, both included. Integers may span at most 2^32 values.
template <class T>
  requires std::is_arithmetic_v<T>
Uniform<T> uniform(std::size_t count, T low, T high) {
  Pattern pattern{.element_bytes = sizeof(T), .low = static_cast<double>(low)};
  const double span = static_cast<double>(high) - pattern.low;
  if constexpr (std::is_floating_point_v<T>) {
    pattern.kind = Pattern::Kind::real;
    pattern.width = static_cast<float>(span);
  } else {
    pattern.width = span + 1;
  }
  return {count, pattern};
}

/// The same, rounded to half precision or to bfloat16.
template <NarrowReal T>
Uniform<T> uniform(std::size_t count, float low, float high) {
  Pattern pattern = uniform<float>(count, low, high).pattern;
  pattern.kind = std::same_as<T, __half> ? Pattern::Kind::half : Pattern::Kind::bfloat16;
  pattern.element_bytes = sizeof(T);
  return {count, pattern};
}

template <class T>
T element_of(const Pattern& pattern, std::size_t index) {
  if constexpr (NarrowReal<T>) {
    return std::bit_cast<T>(pattern.narrow_bits_at(index));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(pattern.real_at(index));
  } else {
    return static_cast<T>(pattern.integer_at(index));
  }
}

/// A buffer in the worker. It converts to the pointer that `Args` wants, which the judge must
/// never follow.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const Buffer& buffer) : buffer_(&buffer) {}

  operator T*() const { return as<T>(); }  // NOLINT(google-explicit-constructor)

  /// The pointer as another type, such as pairs of floats as `float2`.
  template <class Other>
  [[nodiscard]] Other* as() const {
    return reinterpret_cast<Other*>(buffer_->address);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] std::size_t size() const { return buffer_->count; }
  [[nodiscard]] const Buffer& buffer() const { return *buffer_; }

  friend std::ostream& operator<<(std::ostream& out, const DeviceArray& array) {
    return out << array.buffer_->name;
  }

 private:
  const Buffer* buffer_;
};

/// An array that solve() reads, and must leave as it is.
template <class T>
class Input : public DeviceArray<const T> {
 public:
  using DeviceArray<const T>::DeviceArray;

  /// An element, from the judge's own knowledge: nothing is read back from the device.
  template <std::integral Index>
  Wide<T> operator[](Index position) const {
    const auto index = static_cast<std::size_t>(position);
    const Buffer& own = this->buffer();
    if (index >= own.count) throw std::out_of_range("the reference reads outside " + own.name);
    if constexpr (std::is_arithmetic_v<Wide<T>>) {
      if (own.pattern) return element_of<T>(*own.pattern, index);
    }
    T value;
    std::memcpy(&value, &own.values[index * sizeof(T)], sizeof(T));
    return value;
  }
};

/// What a floating-point element should be.
struct Near {
  double value = 0;
  double tolerance = 0;
};

/// What a reference gives for an element: an integer exactly, a real with its tolerance.
template <class T>
using Expected = std::conditional_t<std::is_floating_point_v<Wide<T>>, Near, T>;

/// An array that solve() writes. It starts out poisoned.
template <class T>
class Output : public DeviceArray<T> {
 public:
  static_assert(std::is_arithmetic_v<Wide<T>>,
                "hold a struct as its members, and pass as<Struct>()");

  Output(const Buffer& buffer, ProblemRun& run) : DeviceArray<T>(buffer), run_(&run) {}

  /// All of it, for checks of your own on small cases.
  [[nodiscard]] std::vector<Wide<T>> read() const {
    const std::vector<std::byte> bytes = run_->read(this->buffer());
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    return {first, first + this->size()};
  }

  /// The problem's first failure, if any, once this output is checked. @see MatchesRows()
  template <class Reference>
  [[nodiscard]] const std::optional<Failure>& check(std::size_t row_length,
                                                    const Reference& reference) const {
    run_->compare(this->buffer(), row_length, [&](std::size_t first, auto bytes) {
      const std::span got(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
      std::vector<Expected<T>> expected(got.size());
      for (std::size_t at = 0, row = first / row_length; at < got.size(); at += row_length, ++row) {
        reference(row, std::span(expected).subspan(at, std::min(row_length, got.size() - at)));
      }
      Mismatches wrong;
      for (std::size_t i = 0; i < got.size(); ++i) {
        if (agrees(got[i], expected[i])) continue;
        wrong.add(first + i, kind_of(got[i], first + i), [&] { return tell(got[i], expected[i]); });
      }
      return wrong;
    });
    return run_->failure();
  }

 private:
  static bool agrees(Wide<T> got, const Expected<T>& expected) {
    if constexpr (std::is_floating_point_v<Wide<T>>) {
      return std::abs(got - expected.value) <= expected.tolerance;  // False for NaN.
    } else {
      return got == expected;
    }
  }

  static std::string tell(Wide<T> got, const Expected<T>& expected) {
    if constexpr (std::is_floating_point_v<Wide<T>>) {
      return describe_difference(got, expected.value, expected.tolerance);
    } else {
      return std::to_string(got) + ", expected " + std::to_string(expected);
    }
  }

  [[nodiscard]] Mismatches::Kind kind_of(const T& got, std::size_t index) const {
    if (this->buffer().is_poison(index * sizeof(T), std::as_bytes(std::span(&got, 1)))) {
      return Mismatches::Kind::unwritten;
    }
    const Wide<T> value = got;
    if (std::isnan(static_cast<double>(value))) return Mismatches::Kind::not_a_number;
    return value == 0 ? Mismatches::Kind::zero : Mismatches::Kind::other;
  }

  ProblemRun* run_;
};

/// What a lesson's test sees of the GPU. All its randomness follows from the run's seed.
class Gpu {
 public:
  explicit Gpu(ProblemRun& run) : run_(&run) {}

  /// Random data. Give it the name that it has in `Args`, for messages.
  template <class T>
  Input<T> input(std::string name, Uniform<T> data, Memory memory = Memory::device) {
    Buffer buffer = blank<T>(std::move(name), data.count, memory);
    buffer.read_only = true;
    buffer.pattern = data.pattern;
    buffer.pattern->key = run_->draw_bits();
    return Input<T>(run_->add(std::move(buffer)));
  }

  /// Data of your own, which is uploaded for every sample.
  template <class T>
  Input<T> input(std::string name, const std::vector<T>& values, Memory memory = Memory::device) {
    static_assert(std::is_trivially_copyable_v<T>);
    Buffer buffer = blank<T>(std::move(name), values.size(), memory);
    buffer.read_only = true;
    const auto bytes = std::as_bytes(std::span(values));
    buffer.values.assign(bytes.begin(), bytes.end());
    return Input<T>(run_->add(std::move(buffer)));
  }

  /// Also serves for scratch memory: an output that is not checked.
  template <class T>
  Output<T> output(std::string name, std::size_t count, Memory memory = Memory::device) {
    return {run_->add(blank<T>(std::move(name), count, memory)), *run_};
  }

  /// False for most timed samples, of which only a few windows are checked.
  [[nodiscard]] bool checks_everything() const { return run_->checks_everything(); }

  /// One value from `low` to `high`, both included.
  template <class T>
  T draw(T low, T high) {
    Pattern pattern = uniform<T>(1, low, high).pattern;
    pattern.key = run_->draw_bits();
    return element_of<T>(pattern, 0);
  }

  /// Runs the kernel under test. The test ends here if it crashes, hangs or writes out of bounds.
  template <class Arguments>
  void solve(const Arguments& args) {
    static_assert(std::is_trivially_copyable_v<Arguments>, "Args travels as bytes");
    run_->solve(std::as_bytes(std::span(&args, 1)));
  }

 private:
  template <class T>
  static Buffer blank(std::string name, std::size_t count, Memory memory) {
    Buffer buffer;
    buffer.memory = memory;
    buffer.name = std::move(name);
    buffer.count = count;
    buffer.element_bytes = sizeof(T);
    buffer.holds_narrow_reals = NarrowReal<T>;
    return buffer;
  }

  ProblemRun* run_;
};

}  // namespace clinic
