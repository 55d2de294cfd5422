#include <array>
#include <numbers>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

using Points = std::array<double, kPointsPerFilter>;

/// Fills in one filter's responses, as real and imaginary parts in turn.
void respond(const Input<float>& taps, const Input<float>& frequencies, std::size_t filter,
             std::span<Near> expected) {
  const std::size_t points = expected.size() / 2;
  Points cosine{};
  Points sine{};
  for (std::size_t p = 0; p < points; ++p) {
    const double angle = -2 * std::numbers::pi * frequencies[(filter * kPointsPerFilter) + p];
    cosine[p] = std::cos(angle);
    sine[p] = std::sin(angle);
  }

  Points re{};
  Points im{};
  double slope_squared = 0;
  for (std::size_t k = kTaps; k-- > 0;) {
    const double tap_re = taps[2 * ((filter * kTaps) + k)];
    const double tap_im = taps[(2 * ((filter * kTaps) + k)) + 1];
    slope_squared += static_cast<double>(k * k) * ((tap_re * tap_re) + (tap_im * tap_im));
    for (std::size_t p = 0; p < points; ++p) {
      const double next_re = tap_re + (re[p] * cosine[p]) - (im[p] * sine[p]);
      im[p] = tap_im + (re[p] * sine[p]) + (im[p] * cosine[p]);
      re[p] = next_re;
    }
  }

  // The error in w outweighs all others, since tap k feels it k times. It moves the response by
  // the response's slope, which stays within 4.8 times its root mean square; and even __sincosf
  // gives w to within 10 roundings. Taps that are stored in half precision exceed this.
  const double tolerance = 48 * kFloatRounding * std::sqrt(slope_squared);
  for (std::size_t p = 0; p < points; ++p) {
    expected[2 * p] = {re[p], tolerance};
    expected[(2 * p) + 1] = {im[p], tolerance};
  }
}

void probe_filters(Gpu& gpu, std::size_t n) {
  const std::size_t filters = (n + kPointsPerFilter - 1) / kPointsPerFilter;
  const auto taps = gpu.input("taps_floats", uniform<float>(2 * filters * kTaps, -1, 1));
  const auto frequencies = gpu.input("frequencies", uniform<float>(n, -0.5, 0.5));
  const auto response = gpu.output<float>("response_floats", 2 * n);

  gpu.solve(Args{taps.as<const float2>(), frequencies, response.as<float2>(), n});

  EXPECT_THAT(response, MatchesRows(2 * kPointsPerFilter, [&](std::size_t filter, auto expected) {
                respond(taps, frequencies, filter, expected);
              }));
}

using Fma = SizedLessonTest<>;
TEST_P(Fma, MatchesReference) { probe_filters(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Fma, testing::ValuesIn(edge_sizes(1 << 18)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes =
      sizeof(float) + sizeof(float2) + (sizeof(float2) * kTaps / kPointsPerFilter);
  constexpr std::size_t kFiltersPerMultiprocessor = 128;
  return {.problem = probe_filters,
          .size = std::min(capacity.items(kBytes),
                           capacity.multiprocessors * kFiltersPerMultiprocessor * kPointsPerFilter),
          .bytes_per_item = kBytes,
          .operations_per_item = 8 * kTaps};
}
