#include <mutex>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kSources = 4;
constexpr int kHighest = 4095;
constexpr std::size_t kTimedStates = 4000;
constexpr std::size_t kTimedSteps = 1000;

struct Trellis {
  std::vector<int> sources;
  std::vector<int> penalties;
  std::vector<int> levels;
  std::vector<int> first_costs;
  std::vector<int> signal;

  /// A row for each step.
  [[nodiscard]] std::vector<int> costs() const {
    std::vector<int> all(signal.size() * levels.size());
    std::span<const int> before = first_costs;
    for (std::size_t step = 0; step < signal.size(); ++step) {
      const std::span row = std::span(all).subspan(step * levels.size(), levels.size());
      for (std::size_t state = 0; state < row.size(); ++state) {
        int best = std::numeric_limits<int>::max();
        for (std::size_t way = state * kSources; way < (state + 1) * kSources; ++way) {
          best = std::min(best, before[static_cast<std::size_t>(sources[way])] + penalties[way]);
        }
        row[state] = best + std::abs(signal[step] - levels[state]);
      }
      before = row;
    }
    return all;
  }
};

std::vector<int> values_of(const Input<int>& input) {
  std::vector<int> values(input.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = input[i];
  return values;
}

void decode(Gpu& gpu, std::size_t states, std::size_t steps) {
  const auto sources =
      gpu.input("sources", uniform<int>(kSources * states, 0, static_cast<int>(states) - 1));
  const auto penalties = gpu.input("penalties", uniform<int>(kSources * states, 0, kHighest));
  const auto levels = gpu.input("levels", uniform<int>(states, 0, kHighest));
  const auto first_costs = gpu.input("first_costs", uniform<int>(states, 0, kHighest));
  const auto signal = gpu.input("signal", uniform<int>(steps, 0, kHighest));
  const auto costs = gpu.output<int>("costs", steps * states);

  gpu.solve(Args{sources.as<const int4>(), penalties.as<const int4>(), levels, first_costs, signal,
                 costs, static_cast<int>(states), static_cast<int>(steps)});

  // Any row needs all those before it, so the first request works out every row.
  std::once_flag worked_out;
  std::vector<int> expected;
  const auto reference = [&](std::size_t step, std::span<int> row) {
    std::call_once(worked_out, [&] {
      expected = Trellis{values_of(sources), values_of(penalties), values_of(levels),
                         values_of(first_costs), values_of(signal)}
                     .costs();
    });
    std::ranges::copy(std::span(expected).subspan(step * states, row.size()), row.begin());
  };
  EXPECT_THAT(costs, MatchesRows(states, reference));
}

using StatesAndSteps = std::pair<std::size_t, std::size_t>;

std::vector<StatesAndSteps> shapes() {
  // Neighbours in this list often differ in one size only, which a kept graph must notice.
  // No case has many steps: on a shared GPU, each of the starter's waits can take milliseconds.
  std::vector<StatesAndSteps> all{{5, 0},           {5, 1},           {5, 2},   {300, 2},
                                  {300, 13},        {300, 9},         {700, 9}, {33, 37},
                                  {kMostStates, 3}, {kMostStates, 17}};
  for (const std::size_t states : edge_sizes(kMostStates)) {
    if (states > 0) all.emplace_back(states, 3);
  }
  return all;
}

using Viterbi = SizedLessonTest<StatesAndSteps>;
TEST_P(Viterbi, MatchesReference) { decode(gpu, GetParam().first, GetParam().second); }
INSTANTIATE_TEST_SUITE_P(Shapes, Viterbi, testing::ValuesIn(shapes()));

// The sizes stay the same, while a growing number of unused buffers moves the others.
using SameSizes = SizedLessonTest<>;
TEST_P(SameSizes, AtNewAddresses) {
  for (std::size_t i = 0; i < GetParam(); ++i) gpu.output<int>("unused", 1);
  decode(gpu, 200, 6);
}
INSTANTIATE_TEST_SUITE_P(Calls, SameSizes, testing::Values(0, 1, 2));

TEST(Facts, TwoStepsHaveTheirKnownCosts) {
  const Trellis trellis{.sources = {0, 1, 1, 1, 0, 0, 0, 1},
                        .penalties = {0, 5, 6, 7, 9, 8, 2, 0},
                        .levels = {10, 20},
                        .first_costs = {1, 4},
                        .signal = {19, 12}};
  EXPECT_THAT(trellis.costs(), testing::ElementsAre(10, 4, 11, 12));
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a step. The inputs take as much room as 11 more.
  constexpr std::size_t kBytes = sizeof(int) * kTimedStates;
  return {.problem = [](Gpu& gpu, std::size_t steps) { decode(gpu, kTimedStates, steps); },
          .size = std::min(kTimedSteps, (capacity.bytes / kBytes) - 11),
          .bytes_per_item = kBytes,
          .largest = kMostSteps};
}
