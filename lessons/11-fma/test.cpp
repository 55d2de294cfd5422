#include <algorithm>
#include <array>
#include <numbers>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

Near loudest_of(const Input<std::int8_t>& samples, const Args& args, std::size_t burst) {
  std::array<double, kResonators> re{};
  std::array<double, kResonators> im{};
  double magnitudes = 0;  // Bounds every state so far, since no pole is outside the unit circle.
  double error = 0;
  for (std::size_t k = 0; k < kBurstLength; ++k) {
    const double sample_re = samples[2 * ((k * args.n) + burst)];
    const double sample_im = samples[(2 * ((k * args.n) + burst)) + 1];
    for (std::size_t r = 0; r < kResonators; ++r) {
      const float2 pole = args.poles[r];
      const double next_re = sample_re + (pole.x * re[r]) - (pole.y * im[r]);
      im[r] = sample_im + (pole.x * im[r]) + (pole.y * re[r]);
      re[r] = next_re;
    }
    magnitudes += std::sqrt((sample_re * sample_re) + (sample_im * sample_im));
    error += 4 * kFloatRounding * magnitudes;
  }

  double loudest = 0;
  for (std::size_t r = 0; r < kResonators; ++r) {
    loudest = std::max(loudest, (re[r] * re[r]) + (im[r] * im[r]));
  }
  // A complex product and sum err by less than four roundings of their size, fused or not, and no
  // later step enlarges the error. Squaring multiplies it by twice the magnitude, and rounds again.
  return {loudest, (2 * std::sqrt(loudest) * error) + (4 * kFloatRounding * loudest)};
}

void detect_tones(Gpu& gpu, std::size_t n) {
  const auto samples = gpu.input("samples", uniform<std::int8_t>(n * kBurstLength * 2, -128, 127));
  const auto loudest = gpu.output<float>("loudest", n);
  Args args{samples.as<const char2>(), loudest, n, {}};
  for (float2& pole : args.poles) {
    const auto radius = gpu.draw<float>(0.99F, 0.9999F);
    const auto angle = gpu.draw<float>(0, 2 * std::numbers::pi_v<float>);
    pole = {radius * std::cos(angle), radius * std::sin(angle)};
  }

  gpu.solve(args);

  EXPECT_THAT(loudest,
              MatchesElements([&](std::size_t i) { return loudest_of(samples, args, i); }));
}

using Fma = SizedLessonTest<>;
TEST_P(Fma, MatchesReference) { detect_tones(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Fma, testing::ValuesIn(edge_sizes(100'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = (kBurstLength * sizeof(char2)) + sizeof(float);
  return {.problem = detect_tones,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 8192),
          .bytes_per_item = kBytes,
          .operations_per_item = kResonators * ((kBurstLength * 8) + 3),
          .arithmetic = {"fp32", kResonators * ((kBurstLength * 4) + 2)},
          .largest = 2'000'000};
}
