#include <array>
#include <mutex>
#include <numbers>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr int kModels = 6;
constexpr std::size_t kMostScenarios = 1 << 17;
constexpr std::size_t kOptionsOfADesk = std::size_t{kOptions} * kFactors;

using Words = std::array<std::uint32_t, 4>;
using Key = std::array<std::uint32_t, 2>;

Words philox(Words words, Key key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = 0xD2511F53ULL * words[0];
    const std::uint64_t second = 0xCD9E8D57ULL * words[2];
    words = {static_cast<std::uint32_t>(second >> 32) ^ words[1] ^ key[0],
             static_cast<std::uint32_t>(second),
             static_cast<std::uint32_t>(first >> 32) ^ words[3] ^ key[1],
             static_cast<std::uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return words;
}

double after_step(Model model, double x, double d, double s) {
  switch (model) {
    case Model::additive:
      return x + d + s;
    case Model::proportional:
      return x * (1 + d + s);
    case Model::reverting:
      return x + (d * (1 - x)) + s;
    case Model::reverting_in_scale:
      return x + (d * (1 - x)) + (x * s);
    case Model::logistic:
      return x * (1 + (d * (1 - x)) + s);
    case Model::floored:
      break;
  }
  return std::max<double>(x + d + s, kFloor);
}

struct Market {
  std::vector<Factor> factors;
  std::vector<Option> options;
  std::size_t steps;
  Key seed;

  [[nodiscard]] Near level(std::uint32_t scenario, std::uint32_t index) const {
    const Factor& factor = factors[index];
    const double scale = factor.volatility * std::numbers::sqrt3 * 0x1p-31;
    double x = factor.start;
    double peak = 1;
    for (std::uint32_t group = 0; group < steps / 4; ++group) {
      for (const std::uint32_t word : philox({scenario, index, group, 0}, seed)) {
        x = after_step(factor.model, x, factor.drift, scale * static_cast<std::int32_t>(word));
        peak = std::max(peak, std::abs(x));
      }
    }
    // A step rounds up to three times at the level's size, and later steps make an error grow no
    // faster than the level does.
    return {x, 4 * static_cast<double>(steps + 1) * kFloatRounding * peak};
  }

  [[nodiscard]] Near value(std::size_t desk, std::span<const Near> levels) const {
    // One running sum of 512 terms is typically off by sqrt(512) / 4 roundings of their magnitudes.
    constexpr double kSumError = 32 * kFloatRounding;
    Near sum;
    for (std::size_t i = 0; i < kOptionsOfADesk; ++i) {
      const Option& option = options[(desk * kOptionsOfADesk) + i];
      const Near& own = levels[i % kFactors];
      const double payment = std::max(own.value - option.strike, 0.0);
      sum.value += option.quantity * payment;
      sum.tolerance += std::abs(option.quantity) * (own.tolerance + (kSumError * payment));
    }
    return sum;
  }
};

struct Outcome {
  std::array<Near, kFactors> levels;
  std::array<Near, kDesks> values;
};

Outcome outcome_of(const Market& market, std::size_t scenario) {
  Outcome outcome;
  for (std::uint32_t factor = 0; factor < kFactors; ++factor) {
    outcome.levels[factor] = market.level(static_cast<std::uint32_t>(scenario), factor);
  }
  for (std::size_t desk = 0; desk < kDesks; ++desk) {
    outcome.values[desk] = market.value(desk, outcome.levels);
  }
  return outcome;
}

std::vector<Outcome> simulate(const Market& market, std::size_t scenarios) {
  constexpr std::size_t kPiece = 64;
  std::vector<Outcome> all(scenarios);
  parallel_for((scenarios + kPiece - 1) / kPiece, [&](std::size_t piece) {
    for (std::size_t s = piece * kPiece; s < std::min(scenarios, (piece + 1) * kPiece); ++s) {
      all[s] = outcome_of(market, s);
    }
  });
  return all;
}

/// For a timed sample of which only a few windows are checked.
void check_windows(const Market& market, const Output<float>& levels, const Output<float>& values) {
  EXPECT_THAT(levels,
              MatchesRows(std::size_t{kFactors}, [&](std::size_t scenario, std::span<Near> row) {
                std::ranges::copy(outcome_of(market, scenario).levels, row.begin());
              }));
  constexpr std::size_t kWindow = 128;
  const std::size_t n = values.size() / kDesks;
  EXPECT_THAT(values, MatchesRows(kWindow, [&](std::size_t window, std::span<Near> expected) {
                parallel_for(expected.size(), [&](std::size_t i) {
                  const std::size_t at = (window * kWindow) + i;
                  expected[i] = outcome_of(market, at % n).values[at / n];
                });
              }));
}

Near shortfall(const std::vector<Outcome>& outcomes, std::size_t desk, double limit) {
  const auto n = static_cast<double>(outcomes.size());
  Near mean;
  for (const Outcome& outcome : outcomes) {
    mean.value += std::max(limit - outcome.values[desk].value, 0.0) / n;
    mean.tolerance += outcome.values[desk].tolerance / n;
  }
  // In one running sum of nearly equal terms, the roundings can all go the same way.
  mean.tolerance += (8 + (n / 2)) * kFloatRounding * mean.value;
  return mean;
}

/// The first `models` models take turns, and are then shuffled.
Market draw_market(Gpu& gpu, std::size_t steps, int models = kModels) {
  Market market{std::vector<Factor>(kFactors),
                std::vector<Option>(kDesks * kOptionsOfADesk),
                steps,
                {gpu.draw<std::uint32_t>(0, UINT32_MAX), gpu.draw<std::uint32_t>(0, UINT32_MAX)}};
  for (std::size_t i = 0; i < kFactors; ++i) {
    market.factors[i] = {static_cast<Model>(static_cast<int>(i) % models),
                         gpu.draw<float>(0.75F, 1.25F), gpu.draw<float>(0, 0.002F),
                         gpu.draw<float>(0, 0.02F)};
    std::swap(market.factors[i], market.factors[gpu.draw<std::size_t>(0, i)]);
  }
  for (Option& option : market.options) {
    option = {gpu.draw<float>(0.5F, 1.5F), gpu.draw<float>(-1, 1)};
  }
  return market;
}

/// Each near the desk's value in the first scenario, so that some scenarios fall below it.
std::vector<float> draw_limits(Gpu& gpu, const Market& market) {
  const Outcome first = outcome_of(market, 0);
  std::vector<float> limits;
  limits.reserve(kDesks);
  for (const Near& value : first.values) {
    limits.push_back(
        std::clamp(static_cast<float>(value.value) + gpu.draw<float>(0, 0.5F), -100.0F, 100.0F));
  }
  return limits;
}

void assess(Gpu& gpu, std::size_t n, const Market& market, const std::vector<float>& limits) {
  const auto factors = gpu.input("factors", market.factors);
  const auto options = gpu.input("options", market.options);
  const auto device_limits = gpu.input("limits", limits);
  const auto levels = gpu.output<float>("levels", n * kFactors);
  const auto values = gpu.output<float>("values", kDesks * n);
  const auto shortfalls = gpu.output<float>("shortfalls", kDesks);

  gpu.solve(Args{factors,
                 options,
                 device_limits,
                 levels,
                 values,
                 shortfalls,
                 static_cast<int>(n),
                 static_cast<int>(market.steps),
                 {market.seed[0], market.seed[1]}});

  // A shortfall depends on every scenario, so a third of the timed samples check it.
  if (!gpu.checks_everything() && gpu.draw(0, 2) > 0) {
    check_windows(market, levels, values);
    return;
  }
  std::vector<Outcome> all;
  std::once_flag once;
  const auto outcomes = [&]() -> const std::vector<Outcome>& {
    std::call_once(once, [&] { all = simulate(market, n); });
    return all;
  };
  EXPECT_THAT(levels, MatchesElements([&](std::size_t i) {
                return outcomes()[i / kFactors].levels[i % kFactors];
              }));
  EXPECT_THAT(values,
              MatchesElements([&](std::size_t i) { return outcomes()[i % n].values[i / n]; }));
  EXPECT_THAT(shortfalls, MatchesElements([&](std::size_t desk) {
                return shortfall(outcomes(), desk, limits[desk]);
              }));
}

void assess(Gpu& gpu, std::size_t scenarios, const Market& market) {
  assess(gpu, scenarios, market, draw_limits(gpu, market));
}

using ScenariosAndSteps = std::pair<std::size_t, std::size_t>;

std::vector<ScenariosAndSteps> shapes() {
  std::vector<ScenariosAndSteps> all{{3, kMostSteps},      {37, 36},    {129, 12}, {1031, 4},
                                     {20'011, kMostSteps}, {70'001, 20}};
  for (const std::size_t scenarios : edge_sizes(400)) all.emplace_back(scenarios, 8);
  return all;
}

using Risk = SizedLessonTest<ScenariosAndSteps>;
TEST_P(Risk, MatchesReference) {
  assess(gpu, GetParam().first, draw_market(gpu, GetParam().second));
}
INSTANTIATE_TEST_SUITE_P(Shapes, Risk, testing::ValuesIn(shapes()));

using Markets = LessonTest;
TEST_F(Markets, OneModel) { assess(gpu, 45, draw_market(gpu, 8, 1)); }
TEST_F(Markets, AtTheFloor) {
  Market market = draw_market(gpu, 16);
  for (Factor& factor : market.factors) factor = {Model::floored, kFloor, 0, 0.02F};
  assess(gpu, 45, market);
}
// Every scenario counts for the first desk, so one that is missed or counted twice shows.
TEST_F(Markets, FarLimits) { assess(gpu, 261, draw_market(gpu, 4), {100, -100, 0}); }

// From the test vectors of the Random123 library.
TEST(Facts, PhiloxHasItsKnownValues) {
  EXPECT_EQ(philox({0, 0, 0, 0}, {0, 0}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // A larger card takes more steps, which keeps the stages' shares of the time alike on all cards.
  const std::size_t steps =
      std::clamp<std::size_t>(capacity.multiprocessors / 4 * 4, 4, kMostSteps);
  // An item is a scenario. Philox has 20 products for four steps. The first two rounds' are left
  // out, since paths and groups can share them.
  constexpr std::size_t kBytes = sizeof(float) * (kFactors + kDesks);
  const auto all_steps = static_cast<double>(kFactors * steps);
  return {.problem = [steps](Gpu& gpu, std::size_t n) { assess(gpu, n, draw_market(gpu, steps)); },
          .size = (1024 * std::min<std::size_t>(capacity.multiprocessors, 32)) - 1,
          .bytes_per_item = kBytes,
          .operations_per_item = 3 * all_steps,
          .arithmetic = {"int32", 4 * all_steps},
          .largest = kMostScenarios};
}
