#pragma once

/// @file
/// Checks a matrix product without repeating all of its m * n * k steps on the CPU.

#include <algorithm>
#include <limits>

#include "judge/lesson_test.h"

namespace clinic {

/// The result has `m` rows and `n` columns, and each of its elements is a sum of `k` terms.
struct Shape {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << "m = " << shape.m << ", n = " << shape.n << ", k = " << shape.k;
  }
};

/// What a product must be. Its matrices are stored row by row.
struct Product : Shape {
  bool b_is_transposed = false;  ///< If so, `b` has n rows of k, and otherwise k rows of n.
  double share_of_terms = 0;     ///< The tolerance, as a share of the sum of the terms' sizes...
  double share_of_result = 0;    ///< ...plus this share of the result's size.
};

namespace product_detail {

/// A row of the result is divided into strips of this many elements.
constexpr std::size_t kStrip = 128;
/// The most terms that are added up to check the elements of one product.
constexpr std::size_t kMostTerms = std::size_t{1} << 27;

inline std::size_t strips_in_row(const Shape& shape) { return (shape.n + kStrip - 1) / kStrip; }

/// One element, in double precision. `a(row, i)` and `b(column, i)` give the factors of term i.
template <class A, class B>
Near element(const Product& product, const A& a, const B& b, std::size_t row, std::size_t column) {
  double sum = 0;
  double sizes = 0;
  for (std::size_t i = 0; i < product.k; ++i) {
    const double term = double{a(row, i)} * b(column, i);
    sum += term;
    sizes += std::abs(term);
  }
  return {sum, (product.share_of_terms * sizes) + (product.share_of_result * std::abs(sum))};
}

/// A factor in host memory, which is quicker to read than an Input.
class Factor {
 public:
  template <class Source>
  Factor(std::size_t lines, std::size_t k, const Source& source) : k_(k), values_(lines * k) {
    parallel_for(lines, [&](std::size_t line) {
      for (std::size_t i = 0; i < k; ++i) values_[(line * k) + i] = source(line, i);
    });
  }

  float operator()(std::size_t line, std::size_t i) const { return values_[(line * k_) + i]; }

 private:
  std::size_t k_;
  std::vector<float> values_;
};

/// For each strip, how far a weighted sum of its elements is from what it should be. Since
/// (A B) w = A (B w), this takes k steps for a strip, and not k for each element.
inline std::vector<double> strip_errors(const Shape& shape, const Factor& a, const Factor& b,
                                        const std::vector<float>& c, std::uint64_t seed) {
  // Random weights keep errors from cancelling. Their sizes are from 1 to 2.
  std::vector<double> weights(shape.n);
  for (std::size_t column = 0; column < shape.n; ++column) {
    const double drawn = Pattern{.key = seed, .low = -1, .width = 2}.real_at(column);
    weights[column] = drawn + std::copysign(1.0, drawn);
  }

  const std::size_t strips = strips_in_row(shape);
  std::vector<double> weighted_b(shape.k * strips);
  parallel_for(strips, [&](std::size_t strip) {
    std::vector<double> sums(shape.k);
    const std::size_t end = std::min(shape.n, (strip + 1) * kStrip);
    for (std::size_t column = strip * kStrip; column < end; ++column) {
      for (std::size_t i = 0; i < shape.k; ++i) sums[i] += weights[column] * b(column, i);
    }
    for (std::size_t i = 0; i < shape.k; ++i) weighted_b[(i * strips) + strip] = sums[i];
  });

  std::vector<double> errors(shape.m * strips);
  parallel_for(shape.m, [&](std::size_t row) {
    std::vector<double> sums(strips);
    for (std::size_t i = 0; i < shape.k; ++i) {
      const double factor = a(row, i);
      for (std::size_t s = 0; s < strips; ++s) sums[s] += factor * weighted_b[(i * strips) + s];
    }
    for (std::size_t column = 0; column < shape.n; ++column) {
      sums[column / kStrip] -= weights[column] * c[(row * shape.n) + column];
    }
    for (std::size_t s = 0; s < strips; ++s) {
      errors[(row * strips) + s] =
          std::isnan(sums[s]) ? std::numeric_limits<double>::infinity() : std::abs(sums[s]);
    }
  });
  return errors;
}

/// Marks the `count` largest errors. Of equal ones, it marks the first.
inline std::vector<bool> largest_of(const std::vector<double>& errors, std::size_t count) {
  std::vector<std::size_t> order(errors.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](std::size_t i) { return std::pair(-errors[i], i); });
  std::vector<bool> marked(errors.size());
  for (std::size_t i = 0; i < count; ++i) marked[order[i]] = true;
  return marked;
}

template <class Result>
void expect_whole(const Product& product, const Factor& a, const Factor& b, const Output<Result>& c,
                  std::uint64_t seed) {
  const std::size_t strips = strips_in_row(product);
  const std::size_t affordable =
      kMostTerms / std::max<std::size_t>(std::min(product.n, kStrip) * product.k, 1);
  const std::vector<bool> chosen =
      product.m * strips <= affordable
          ? std::vector<bool>(product.m * strips, true)
          : largest_of(strip_errors(product, a, b, c.read(), seed), affordable);

  EXPECT_THAT(c, MatchesRows(product.n, [&](std::size_t row, std::span<Near> expected) {
                for (std::size_t column = 0; column < product.n; ++column) {
                  expected[column] = chosen[(row * strips) + (column / kStrip)]
                                         ? element(product, a, b, row, column)
                                         : Near{0, std::numeric_limits<double>::max()};
                }
              }));
}

}  // namespace product_detail

/// Expects `c` to be the product of `a` and `b`.
///
/// Windows and small products are compared element by element. Of a large product, a random
/// projection finds the strips that are furthest from right, and those are compared in the same
/// way. So the projection needs no tolerance, and cannot fail a right answer.
template <class Value, class Result>
void expect_product(Gpu& gpu, const Product& product, const Input<Value>& a, const Input<Value>& b,
                    const Output<Result>& c) {
  using namespace product_detail;
  const auto of_a = [&](std::size_t row, std::size_t i) { return a[(row * product.k) + i]; };
  const auto of_b = [&](std::size_t column, std::size_t i) {
    return b[product.b_is_transposed ? (column * product.k) + i : (i * product.n) + column];
  };

  if (gpu.checks_everything()) {
    expect_whole(product, Factor(product.m, product.k, of_a), Factor(product.n, product.k, of_b), c,
                 gpu.draw<std::uint32_t>(0, std::numeric_limits<std::uint32_t>::max()));
    return;
  }
  EXPECT_THAT(c, MatchesRows(kStrip, [&](std::size_t piece, std::span<Near> expected) {
                parallel_for(expected.size(), [&](std::size_t i) {
                  const std::size_t index = (piece * kStrip) + i;
                  expected[i] = element(product, of_a, of_b, index / product.n, index % product.n);
                });
              }));
}

}  // namespace clinic
