#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;
using std::numbers::sqrt2;
using Vector = std::array<double, kComponents>;

struct Component {
  const char* name;
  double critical_kelvin;
  double critical_bar;
  double acentric_factor;
  double typical_moles;
  double boiling_kelvin;  ///< At one atmosphere. Carbon dioxide has no liquid there.
};

// Measured values, as tabulated by Poling, Prausnitz and O'Connell.
constexpr std::array<Component, kComponents> kTable{{
    {"nitrogen", 126.20, 33.98, 0.037, 1, 77.35},
    {"carbon dioxide", 304.12, 73.74, 0.225, 3, 0},
    {"methane", 190.56, 45.99, 0.011, 35, 111.66},
    {"ethane", 305.32, 48.72, 0.099, 7, 184.55},
    {"propane", 369.83, 42.48, 0.152, 5, 231.02},
    {"butane", 425.12, 37.96, 0.200, 4, 272.66},
    {"pentane", 469.70, 33.70, 0.252, 3, 309.22},
    {"hexane", 507.60, 30.25, 0.300, 4, 341.88},
    {"decane", 617.70, 21.10, 0.490, 38, 447.30},
}};

/// Round figures of the usual size, for nitrogen and carbon dioxide with the alkanes.
double interaction(std::size_t i, std::size_t j) {
  return std::min(i, j) < 2 && std::max(i, j) >= 2 ? 0.1 : 0;
}

Fluid fluid_at(double kelvin) {
  Fluid fluid{};
  Vector roots{};
  for (std::size_t i = 0; i < kComponents; ++i) {
    const double omega = kTable[i].acentric_factor;
    const double reduced = kelvin / kTable[i].critical_kelvin;
    const double kappa = 0.37464 + (1.54226 * omega) - (0.26992 * omega * omega);
    roots[i] = (1 + (kappa * (1 - std::sqrt(reduced)))) *
               std::sqrt(0.45724 / kTable[i].critical_bar) / reduced;
    fluid.covolume[i] = 0.07780 / (reduced * kTable[i].critical_bar);
    fluid.volatility[i] =
        kTable[i].critical_bar * std::exp(5.373 * (1 + omega) * (1 - (1 / reduced)));
  }
  for (std::size_t i = 0; i < kComponents; ++i) {
    for (std::size_t j = 0; j < kComponents; ++j)
      fluid.attraction[i][j] = roots[i] * roots[j] * (1 - interaction(i, j));
  }
  return fluid;
}

enum class Phase : std::uint8_t { liquid, vapour };

/// In closed form, where the kernels iterate.
double compressibility(double a, double b, Phase phase) {
  const double shift = (1 - b) / 3;
  const double linear = a - (b * ((3 * b) + 2));
  const double p = (linear / 3) - (shift * shift);
  const double q = ((b * (a - b - (b * b))) - (shift * linear) + (2 * shift * shift * shift)) / 2;
  if (const double discriminant = (q * q) + (p * p * p); discriminant > 0) {
    const double cube_root = std::cbrt(q + std::copysign(std::sqrt(discriminant), q));
    return shift + cube_root - (p / cube_root);
  }
  const double angle = std::acos(q / std::sqrt(-p * p * p)) / 3;
  const double largest = shift + (2 * std::sqrt(-p) * std::cos(angle));
  const double smallest =
      shift + (2 * std::sqrt(-p) * std::cos(angle + (2 * std::numbers::pi / 3)));
  return phase == Phase::liquid && smallest > b ? smallest : largest;
}

double total_of(const Vector& moles) { return std::accumulate(moles.begin(), moles.end(), 0.0); }

/// The logarithms of the fugacity coefficients, in a phase of these amounts.
Vector log_coefficients(const Fluid& fluid, double bar, const Vector& moles, Phase phase) {
  const double scale = 1 / total_of(moles);
  Vector pulls{};
  for (std::size_t i = 0; i < kComponents; ++i) {
    pulls[i] =
        bar * scale * std::inner_product(moles.begin(), moles.end(), fluid.attraction[i], 0.0);
  }
  const double a = scale * std::inner_product(moles.begin(), moles.end(), pulls.begin(), 0.0);
  const double b =
      bar * scale * std::inner_product(moles.begin(), moles.end(), fluid.covolume, 0.0);
  const double z = compressibility(a, b, phase);
  const double repulsion = std::log(z - b);
  const double attraction =
      a / (2 * sqrt2 * b) * std::log((z + ((1 + sqrt2) * b)) / (z + ((1 - sqrt2) * b)));
  Vector logs{};
  for (std::size_t i = 0; i < kComponents; ++i) {
    const double size = bar * fluid.covolume[i] / b;
    logs[i] = (size * (z - 1)) - repulsion - (attraction * ((2 * pulls[i] / a) - size));
  }
  return logs;
}

/// The root of Rachford and Rice's equation, or 0 if it has none above that.
double vapour_fraction(const Vector& feed, const Vector& ratios, double guess) {
  if (std::inner_product(feed.begin(), feed.end(), ratios.begin(), 0.0) <= 1 + 1e-13) return 0;
  double low = 0;
  double high = 1;
  while (high - low > 1e-14) {
    double excess = 0;
    double slope = 0;
    for (std::size_t i = 0; i < kComponents; ++i) {
      const double gain = (ratios[i] - 1) / (1 + (guess * (ratios[i] - 1)));
      excess += feed[i] * gain;
      slope += feed[i] * gain * gain;
    }
    if (std::abs(excess) < 1e-14) break;
    (excess > 0 ? low : high) = guess;
    guess += excess / slope;
    if (guess <= low || guess >= high) guess = (low + high) / 2;
  }
  return guess;
}

/// The moles of each component in the vapour, by plain substitution to the last digits.
Vector vapour_of(const Fluid& fluid, double bar, const Vector& feed) {
  Vector ratios{};
  for (std::size_t i = 0; i < kComponents; ++i) ratios[i] = fluid.volatility[i] / bar;
  Vector x{};
  Vector y{};
  double vapour = 0;
  double change = 1;
  // Only a stable oil can be slow to settle, and then its vapour fraction has long been 0.
  for (int iteration = 0; change > 1e-13 && (vapour > 0 || iteration < 60); ++iteration) {
    // A vapour that has turned into the oil itself is no second phase.
    if (std::ranges::all_of(ratios, [](double ratio) { return std::abs(ratio - 1) < 0.1; }))
      return {};
    if (iteration > 10'000) throw std::logic_error("the reference flash does not settle");
    vapour = vapour_fraction(feed, ratios, vapour);
    for (std::size_t i = 0; i < kComponents; ++i) {
      x[i] = feed[i] / (1 + (vapour * (ratios[i] - 1)));
      y[i] = ratios[i] * x[i];
    }
    const Vector in_liquid = log_coefficients(fluid, bar, x, Phase::liquid);
    const Vector in_vapour = log_coefficients(fluid, bar, y, Phase::vapour);
    change = 0;
    for (std::size_t i = 0; i < kComponents; ++i) {
      const double ratio = std::exp(in_liquid[i] - in_vapour[i]);
      change = std::max(change, std::abs((std::exchange(ratios[i], ratio) / ratio) - 1));
    }
  }
  for (double& moles : y) moles *= vapour;
  return y;
}

struct Reservoir {
  Fluid fluid;
  Input<double> feeds;
  Input<double> pressures;
  Output<double> splits;

  [[nodiscard]] Vector feed(std::size_t cell) const {
    Vector moles{};
    for (std::size_t i = 0; i < kComponents; ++i) moles[i] = feeds[(i * pressures.size()) + cell];
    return moles;
  }
};

constexpr std::size_t kAmounts = sizeof(Split) / sizeof(double);
// Any iteration that has settled to 1e-10 is well within this, and single precision is not.
constexpr double kTolerance = 1e-8;

std::vector<double> draw_feeds(Gpu& gpu, std::size_t n) {
  std::vector<double> feeds(kComponents * n);
  for (std::size_t cell = 0; cell < n; ++cell) {
    Vector moles{};
    for (std::size_t i = 0; i < kComponents; ++i)
      moles[i] = kTable[i].typical_moles * gpu.draw(0.85, 1.15);
    const double scale = 1 / total_of(moles);
    for (std::size_t i = 0; i < kComponents; ++i) feeds[(i * n) + cell] = scale * moles[i];
  }
  return feeds;
}

Reservoir flash_at(Gpu& gpu, std::size_t n, double kelvin) {
  const Reservoir cells{fluid_at(kelvin), gpu.input("feeds", draw_feeds(gpu, n)),
                        gpu.input("pressures", uniform<double>(n, 60, 200)),
                        gpu.output<double>("splits (18 doubles a cell)", kAmounts * n)};

  gpu.solve(Args{cells.feeds, cells.pressures, cells.splits.as<Split>(), n, cells.fluid});

  EXPECT_THAT(cells.splits, MatchesRows(kAmounts, [&](std::size_t cell, std::span<Near> expected) {
                const Vector feed = cells.feed(cell);
                const Vector vapour = vapour_of(cells.fluid, cells.pressures[cell], feed);
                for (std::size_t i = 0; i < kComponents; ++i) {
                  expected[i] = {feed[i] - vapour[i], kTolerance};
                  expected[kComponents + i] = {vapour[i], kTolerance};
                }
              }));
  return cells;
}

std::vector<std::size_t> cell_counts() {
  std::vector<std::size_t> counts = edge_sizes(1000);
  counts.push_back(4099);  // A few more than the starter has threads.
  return counts;
}

using PhaseFlash = SizedLessonTest<>;
TEST_P(PhaseFlash, MatchesReference) { flash_at(gpu, GetParam(), gpu.draw(330.0, 380.0)); }
INSTANTIATE_TEST_SUITE_P(Sizes, PhaseFlash, testing::ValuesIn(cell_counts()));

void expect_equal_fugacities(const Reservoir& cells, std::size_t cell, const Vector& liquid,
                             const Vector& vapour) {
  const Vector in_liquid =
      log_coefficients(cells.fluid, cells.pressures[cell], liquid, Phase::liquid);
  const Vector in_vapour =
      log_coefficients(cells.fluid, cells.pressures[cell], vapour, Phase::vapour);
  for (std::size_t i = 0; i < kComponents; ++i) {
    const double ratio = vapour[i] / total_of(vapour) / (liquid[i] / total_of(liquid));
    // What the tolerance on the amounts allows, and as much again for the coefficients.
    const double allowed =
        2 * kTolerance * ((1 / vapour[i]) + (1 / liquid[i]) + (kComponents / total_of(vapour)));
    ASSERT_NEAR(std::log(ratio) + in_vapour[i], in_liquid[i], allowed)
        << "In cell " << cell << ", the fugacities of " << kTable[i].name << " differ.";
  }
}

// These laws hold whatever the reference says.
using Physics = LessonTest;
TEST_F(Physics, MassIsKeptAndFugacitiesAreEqual) {
  constexpr std::size_t kCells = 500;
  const Reservoir cells = flash_at(gpu, kCells, gpu.draw(330.0, 380.0));
  const std::vector<double> amounts = cells.splits.read();
  std::size_t with_gas = 0;
  for (std::size_t cell = 0; cell < kCells && !HasFailure(); ++cell) {
    Vector liquid{};
    Vector vapour{};
    for (std::size_t i = 0; i < kComponents; ++i) {
      liquid[i] = amounts[(cell * kAmounts) + i];
      vapour[i] = amounts[(cell * kAmounts) + kComponents + i];
      ASSERT_NEAR(liquid[i] + vapour[i], cells.feed(cell)[i], 2 * kTolerance)
          << "In cell " << cell << ", " << kTable[i].name << " is not conserved.";
    }
    if (total_of(vapour) < 1e-3) continue;
    expect_equal_fugacities(cells, cell, liquid, vapour);
    ++with_gas;
  }
  EXPECT_THAT(with_gas, testing::AllOf(testing::Gt(kCells / 5), testing::Lt(kCells * 4 / 5)));
}

/// The temperature at which a pure component's liquid and vapour have equal fugacities.
double boiling_kelvin(std::size_t component, double bar) {
  Vector pure{};
  pure[component] = 1;
  double low = 0.5 * kTable[component].critical_kelvin;
  double high = 0.8 * kTable[component].critical_kelvin;
  while (high - low > 1e-6) {
    const double kelvin = (low + high) / 2;
    const Fluid fluid = fluid_at(kelvin);
    const bool boils = log_coefficients(fluid, bar, pure, Phase::liquid)[component] >
                       log_coefficients(fluid, bar, pure, Phase::vapour)[component];
    (boils ? high : low) = kelvin;
  }
  return low;
}

TEST(Facts, ComponentsBoilWhereTheyAreMeasuredTo) {
  for (std::size_t i = 0; i < kComponents; ++i) {
    if (kTable[i].boiling_kelvin == 0) continue;
    // The equation is fitted to the critical point and the acentric factor, and not to these.
    EXPECT_NEAR(boiling_kelvin(i, 1.01325), kTable[i].boiling_kelvin, 0.5) << kTable[i].name;
  }
}

TEST(Facts, TheCriticalCompressibilityIsPengAndRobinsons) {
  const Fluid fluid = fluid_at(kTable[2].critical_kelvin);
  const double bar = kTable[2].critical_bar;
  // A triple root magnifies the five-digit constants' rounding to the second digit.
  EXPECT_NEAR(compressibility(bar * fluid.attraction[2][2], bar * fluid.covolume[2], Phase::vapour),
              0.307, 0.02);
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& /*capacity*/) {
  // The forum's own size. The temperature is fixed, since it sets how many iterations there are.
  // The number of iterations depends on the method, and most need only single precision. So the
  // only bound is the bytes. The unit is the plain cure's, whose lanes scale its cost to other
  // cards.
  return {.problem = [](Gpu& gpu, std::size_t n) { flash_at(gpu, n, 360); },
          .size = 32'384,
          .bytes_per_item = ((kComponents + 1) * sizeof(double)) + sizeof(Split),
          .arithmetic = {"fp64", 0},
          .largest = 32'768};
}
