#include <algorithm>
#include <random>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kMostVertices = 1 << 19;
constexpr int kMostEdges = 8192;
constexpr int kUsualEdges = 32;
constexpr int kTimedBits = 31;

struct Settings {
  int modulus_bits = kTimedBits;
  int origins = 0;
  std::function<void(Args&)> change{};  ///< Is applied last, to the generator and the chances.
};

std::uint32_t open_scenarios(std::uint64_t state, std::uint32_t wanted, const Args& args) {
  const Generator& generator = args.generator;
  std::uint32_t open = 0;
  for (int s = 0; s < kScenarios && (wanted >> s) != 0; ++s) {
    state = ((generator.multiplier * state) + generator.increment) % generator.modulus;
    if (state < args.chances[s]) open |= 1U << s;
  }
  return open & wanted;
}

/// From 1 in 4 down to 1 in 4096. With the low ones, no vertex is sure to get the message.
void draw_chances(Gpu& gpu, Args& args) {
  for (int s = 0; s < kScenarios; ++s) {
    const double halvings = 2 + (10 * (s + double{gpu.draw(0.0F, 1.0F)}) / kScenarios);
    args.chances[s] = static_cast<std::uint32_t>(static_cast<double>(args.generator.modulus) /
                                                 std::exp2(halvings));
  }
  std::ranges::shuffle(args.chances, std::mt19937_64(gpu.draw(0U, ~0U)));
}

void propagate(Gpu& gpu, const std::vector<int>& degrees, const Settings& settings) {
  std::vector<int> starts(degrees.size() + 1);
  std::partial_sum(degrees.begin(), degrees.end(), starts.begin() + 1);
  const std::size_t vertices = degrees.size();
  const auto edges = static_cast<std::size_t>(starts.back());
  const std::uint64_t modulus = std::uint64_t{1} << settings.modulus_bits;
  const auto highest = static_cast<std::uint32_t>(modulus - 1);

  const auto edge_starts = gpu.input("edge_starts", starts);
  const auto senders =
      gpu.input("senders", uniform(edges, 0, std::max(static_cast<int>(vertices) - 1, 0)));
  const auto seeds = gpu.input("seeds", uniform(edges, 0U, highest));
  const auto reached = gpu.output<std::uint32_t>("reached", (kSteps + 1) * vertices);
  const auto totals = gpu.output<int>("totals", kScenarios);
  const auto scratch = gpu.output<std::uint32_t>("scratch", edges);
  Args args{.edge_starts = edge_starts,
            .senders = senders,
            .seeds = seeds,
            .reached = reached,
            .totals = totals,
            .scratch = scratch,
            .vertex_count = static_cast<int>(vertices),
            .edge_count = starts.back(),
            .origin_count = settings.origins,
            // These forms give the generator its full period.
            .generator = {.multiplier = (gpu.draw(highest / 4, highest) & ~7U) | 5U,
                          .increment = gpu.draw(0U, highest) | 1U,
                          .modulus = modulus},
            .chances = {}};
  draw_chances(gpu, args);
  if (settings.change) settings.change(args);

  gpu.solve(args);

  // Each step is checked against the step before it. If all of them agree, all are right.
  const std::vector<std::uint32_t> got =
      vertices > 0 ? reached.read() : std::vector<std::uint32_t>{};
  EXPECT_THAT(reached, MatchesElements([&](std::size_t i) {
                if (i < vertices) return std::cmp_less(i, settings.origins) ? ~0U : 0U;
                const std::size_t vertex = i % vertices;
                const auto before = std::span(got).subspan(i - vertex - vertices, vertices);
                std::uint32_t has = before[vertex];
                for (int edge = starts[vertex]; edge < starts[vertex + 1]; ++edge) {
                  const std::uint32_t news = before[static_cast<std::size_t>(senders[edge])] & ~has;
                  if (news != 0) has |= open_scenarios(seeds[edge], news, args);
                }
                return has;
              }));
  EXPECT_THAT(totals, MatchesElements([&](std::size_t s) {
                return static_cast<int>(std::ranges::count_if(
                    std::span(got).last(vertices),
                    [&](std::uint32_t word) { return ((word >> s) & 1U) != 0; }));
              }));
}

std::vector<int> drawn_degrees(Gpu& gpu, std::size_t vertices, int fewest, int most) {
  std::vector<int> degrees(vertices);
  for (int& degree : degrees) degree = gpu.draw(fewest, most);
  return degrees;
}

/// The vertex of rank k has 4096 / k edges, if that is more than it drew. Times depend on where
/// those vertices lie, so they keep their places in every sample.
void propagate_in_network(Gpu& gpu, std::size_t vertices) {
  constexpr int kLargest = 4096;
  constexpr double kStride = 0.618;  // Its multiples lie evenly between 0 and 1, modulo 1.
  std::vector<int> degrees = drawn_degrees(gpu, vertices, 0, 2 * kUsualEdges);
  for (int rank = 1; rank < kLargest / kUsualEdges && vertices > 0; ++rank) {
    const double place = std::fmod(rank * kStride, 1.0) * static_cast<double>(vertices);
    int& degree = degrees[static_cast<std::size_t>(place)];
    degree = std::max(degree, kLargest / rank);
  }
  propagate(gpu, degrees, {.origins = static_cast<int>((vertices + 63) / 64)});
}

using GraphPropagation = SizedLessonTest<>;
TEST_P(GraphPropagation, MatchesReference) {
  const std::size_t vertices = GetParam();
  propagate(gpu, drawn_degrees(gpu, vertices, 0, 9),
            {.modulus_bits = gpu.draw(24, 32), .origins = static_cast<int>((vertices + 3) / 4)});
}
INSTANTIATE_TEST_SUITE_P(Sizes, GraphPropagation, testing::Values(0, 1, 33, 256, 1025));

using Graphs = LessonTest;
TEST_F(Graphs, DrawnSize) {
  propagate(gpu, drawn_degrees(gpu, gpu.draw<std::size_t>(34, 600), 0, 9), {.origins = 17});
}
TEST_F(Graphs, NoEdges) { propagate(gpu, std::vector<int>(2051), {.origins = 1500}); }
TEST_F(Graphs, NoOrigins) { propagate(gpu, drawn_degrees(gpu, 37, 0, 9), {}); }
TEST_F(Graphs, OnlyOrigins) { propagate(gpu, drawn_degrees(gpu, 37, 0, 9), {.origins = 37}); }
TEST_F(Graphs, Dense) { propagate(gpu, drawn_degrees(gpu, 67, 28, 140), {.origins = 9}); }
TEST_F(Graphs, Mixed) {
  propagate(gpu, {0, 3, kMostEdges, 0, 0, 32, 33, 1, 1025, 128, 0, 2}, {.origins = 1});
}
TEST_F(Graphs, Network) { propagate_in_network(gpu, gpu.draw<std::size_t>(8000, 20'000)); }
TEST_F(Graphs, LargeAndDense) {
  propagate(gpu, drawn_degrees(gpu, 301, 2000, kMostEdges), {.origins = 2});
}
TEST_F(Graphs, MostVertices) {
  propagate(gpu, drawn_degrees(gpu, kMostVertices, 0, 3), {.origins = 200'003});
}

using Generators = LessonTest;
TEST_F(Generators, Smallest) {
  propagate(gpu, drawn_degrees(gpu, 99, 0, 40), {.modulus_bits = 24, .origins = 20});
}
TEST_F(Generators, LargestWithAnyChances) {
  const auto change = [&](Args& args) {
    for (std::uint32_t& chance : args.chances) chance = gpu.draw(0U, ~0U);
    args.chances[3] = 0;
    args.chances[20] = ~0U;
  };
  propagate(gpu, drawn_degrees(gpu, 99, 0, 4),
            {.modulus_bits = 32, .origins = 20, .change = change});
}

// Every draw gives the increment. That equals half of the chances, and is just below the others.
TEST_F(Generators, DrawEqualsChance) {
  const auto change = [](Args& args) {
    constexpr std::uint32_t kDraw = 1'000'003;
    args.generator.multiplier = 0;
    args.generator.increment = kDraw;
    for (std::uint32_t s = 0; s < kScenarios; ++s) args.chances[s] = kDraw + (s % 2);
  };
  propagate(gpu, drawn_degrees(gpu, 37, 1, 4), {.origins = 9, .change = change});
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // Every SM gets the same work on any card, so the stages keep their shares of the time.
  constexpr std::size_t kVerticesPerMultiprocessor = 1024;
  constexpr std::size_t kEdgeWords = kUsualEdges;
  constexpr std::size_t kVertexBytes = 4 * ((2 * kEdgeWords) + kSteps + 2);
  return {.problem = propagate_in_network,
          .size = std::min((capacity.multiprocessors * kVerticesPerMultiprocessor) - 1,
                           capacity.items(kVertexBytes + (4 * kEdgeWords))),
          .bytes_per_item = kVertexBytes,
          .arithmetic = {"int32", kUsualEdges * kScenarios},
          .largest = kMostVertices};
}
