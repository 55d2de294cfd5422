#include <complex>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

/// Harmonic h is the imaginary part of the h-th power of brightness * exp(i * phase).
Near sound_of(double phase, double brightness, const Args& args) {
  const std::complex<double> turn = std::polar(brightness, phase);
  std::complex<double> power = 1;
  double size = 1;
  Near sum;
  for (int h = 1; h <= kHarmonics; ++h) {
    power *= turn;
    size *= brightness;
    sum.value += args.amplitudes[h - 1] * power.imag();
    // This is 33 h roundings. Forming h * phase in single precision costs 3 h, and the hardware's
    // sine as much again. A recurrence magnifies the error of one cosine, to about 20 h.
    sum.tolerance += std::abs(args.amplitudes[h - 1]) * size * h * 2e-6;
  }
  return sum;
}

void synthesise(Gpu& gpu, std::size_t n) {
  const auto phases = gpu.input("phases", uniform<float>(n, 0.3F, 2.8F));
  const auto brightnesses = gpu.input("brightnesses", uniform<float>(n, 0.9F, 1));
  const auto sound = gpu.output<float>("sound", n);
  Args args{phases, brightnesses, sound, n, {}};
  for (float& amplitude : args.amplitudes) amplitude = gpu.draw<float>(-1, 1);

  gpu.solve(args);

  EXPECT_THAT(sound, MatchesElements([&](std::size_t i) {
                return sound_of(phases[i], brightnesses[i], args);
              }));
}

using SpecialFunctions = SizedLessonTest<>;
TEST_P(SpecialFunctions, MatchesReference) { synthesise(gpu, GetParam()); }
INSTANTIATE_TEST_SUITE_P(Sizes, SpecialFunctions, testing::ValuesIn(edge_sizes(300'000)));

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  constexpr std::size_t kBytes = 3 * sizeof(float);
  return {.problem = synthesise,
          .size = std::min(capacity.items(kBytes), capacity.multiprocessors * 65536),
          .bytes_per_item = kBytes,
          .operations_per_item = 4 * kHarmonics,
          .arithmetic = {"fp32", 2 * (kHarmonics - 1)},
          .largest = 16'000'000};
}
