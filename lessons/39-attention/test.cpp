#include <array>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kWidth = kHeadSize;
/// The most by which one rounding moves a half, as a share of it.
constexpr double kHalfRounding = 0x1p-11;

using Vector = std::array<double, kWidth>;

std::vector<Vector> vectors_of(const Input<__half>& array, std::size_t first, std::size_t count) {
  std::vector<Vector> vectors(count);
  for (std::size_t i = 0; i < count * kWidth; ++i) {
    vectors[i / kWidth][i % kWidth] = array[(first * kWidth) + i];
  }
  return vectors;
}

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

struct Softmax {
  std::vector<double> weights;
  double score_error = 0;  ///< The most by which an allowed rounding moves a score.
};

Softmax softmax_of(const Vector& query, const std::vector<Vector>& keys) {
  std::vector<double> scores(keys.size());
  for (std::size_t j = 0; j < keys.size(); ++j) scores[j] = kScale * dot(query, keys[j]);
  const auto [lowest, highest] = std::ranges::minmax(scores);
  double sum = 0;
  for (double& score : scores) {
    score = std::exp(score - highest);
    sum += score;
  }
  for (double& score : scores) score /= sum;
  // Rounding a score costs a share of its size. Rounding a query costs a share of the size of the
  // dot product's terms, even where they cancel; any one key shows that size. Twice each is
  // allowed.
  const double terms = kScale * std::sqrt(dot(query, query) * dot(keys[0], keys[0]) / kWidth);
  return {scores, 2 * kHalfRounding * (std::max(-lowest, highest) + terms)};
}

void attend(const Vector& query, const std::vector<Vector>& keys, const std::vector<Vector>& values,
            std::span<Near> expected) {
  const auto [weights, score_error] = softmax_of(query, keys);
  Vector mean{};
  Vector spread{};
  for (std::size_t j = 0; j < values.size(); ++j) {
    for (std::size_t d = 0; d < kWidth; ++d) mean[d] += weights[j] * values[j][d];
  }
  for (std::size_t j = 0; j < values.size(); ++j) {
    for (std::size_t d = 0; d < kWidth; ++d) {
      spread[d] += weights[j] * std::abs(values[j][d] - mean[d]);
    }
  }
  // Errors in the scores move weight between values, so their effect follows the values' spread.
  // Rounding the weights and the output costs two roundings, and twice that is allowed. A weight
  // that is too small for a normal half is off by up to 2^-25.
  const double moved = std::expm1(score_error) * std::exp(score_error);
  const double underflow = static_cast<double>(values.size()) * 0x1p-25;
  for (std::size_t d = 0; d < kWidth; ++d) {
    const double rounding = 4 * kHalfRounding * (std::abs(mean[d]) + spread[d]);
    expected[d] = {mean[d], (moved * spread[d]) + rounding + underflow};
  }
}

struct Range {
  float low = -2.5F;  ///< Queries and keys in this range give scores a standard deviation of 2.
  float high = 2.5F;
};

struct Problem {
  std::size_t heads = 0;
  std::size_t tokens = 0;
  std::size_t scratch_heads = 1;
  /// Softmax has no check that is cheaper than computing it. So in a large problem only one query
  /// in this many is worked out, at a place that the kernel cannot know.
  std::size_t checked_one_in = 1;
  Range queries{};
  Range keys{};
};

std::size_t scratch_bytes_of_head(std::size_t tokens) { return 6 * tokens * tokens; }

void attention(Gpu& gpu, const Problem& problem) {
  const std::size_t tokens = problem.tokens;
  const std::size_t n = problem.heads * tokens * kWidth;
  const auto queries =
      gpu.input("queries", uniform<__half>(n, problem.queries.low, problem.queries.high));
  const auto keys = gpu.input("keys", uniform<__half>(n, problem.keys.low, problem.keys.high));
  const auto values = gpu.input("values", uniform<__half>(n, -1, 1));
  const auto output = gpu.output<__half>("output", n);
  const std::size_t scratch_bytes = problem.scratch_heads * scratch_bytes_of_head(tokens);
  const auto scratch = gpu.output<float>("scratch", scratch_bytes / sizeof(float));

  gpu.solve(Args{queries, keys, values, output, scratch, scratch_bytes,
                 static_cast<int>(problem.heads), static_cast<int>(tokens)});

  const auto choice = gpu.draw<unsigned>(0, ~0U);
  const auto reference = [&](std::size_t head, std::span<Near> expected) {
    // A weighted mean of the values stays in their range. This finds NaN and unwritten outputs.
    std::ranges::fill(expected, Near{0, 1.01});
    const std::size_t first = head * tokens;
    const std::vector<Vector> own_keys = vectors_of(keys, first, tokens);
    const std::vector<Vector> own_values = vectors_of(values, first, tokens);
    for (std::size_t group = 0; group < tokens; group += problem.checked_one_in) {
      const std::size_t size = std::min(problem.checked_one_in, tokens - group);
      const std::size_t i = group + (random_bits(choice, first + group) % size);
      attend(vectors_of(queries, first + i, 1).front(), own_keys, own_values,
             expected.subspan(i * kWidth, kWidth));
    }
  };
  EXPECT_THAT(output, MatchesRows(tokens * kWidth, reference));
}

using HeadsAndTokens = std::pair<std::size_t, std::size_t>;

std::vector<HeadsAndTokens> shapes() {
  std::vector<HeadsAndTokens> all{{0, 16},  {1, 16},  {5, 32},    {3, 48},  {1, 64},  {2, 80},
                                  {1, 128}, {1, 272}, {1024, 16}, {7, 528}, {67, 144}};
  // The last two sizes are drawn from the seed.
  const std::vector<std::size_t> sizes = edge_sizes(16);
  all.emplace_back(2, 16 * (sizes[sizes.size() - 2] + 5));
  all.emplace_back(1, 16 * (sizes.back() + 2));
  return all;
}

using Attention = SizedLessonTest<HeadsAndTokens>;
TEST_P(Attention, MatchesReference) {
  const auto [heads, tokens] = GetParam();
  attention(
      gpu,
      {.heads = heads, .tokens = tokens, .scratch_heads = std::max<std::size_t>(heads / 2, 1)});
}
INSTANTIATE_TEST_SUITE_P(Shapes, Attention, testing::ValuesIn(shapes()));

using Long = LessonTest;
TEST_F(Long, DrawnLength) {
  const std::size_t tokens = 16 * gpu.draw<std::size_t>(64, 128);
  attention(gpu, {.heads = 3, .tokens = tokens, .scratch_heads = 2, .checked_one_in = 8});
}
TEST_F(Long, MostTokens) { attention(gpu, {.heads = 2, .tokens = 4096, .checked_one_in = 32}); }

using Scores = LessonTest;
// All weights are nearly equal, so one key too many or too few shows.
TEST_F(Scores, Small) {
  attention(gpu, {.heads = 1, .tokens = 80, .queries = {-0.5F, 0.5F}, .keys = {-0.5F, 0.5F}});
}
// A later tile often has a much larger maximum, and the earlier tiles still count.
TEST_F(Scores, Wide) {
  attention(gpu, {.heads = 1, .tokens = 208, .queries = {-4, 4}, .keys = {-4, 4}});
}
// The maxima of two tiles can differ by more than exp() can span.
TEST_F(Scores, WholeRange) {
  attention(gpu, {.heads = 1, .tokens = 144, .queries = {-16, 16}, .keys = {-16, 16}});
}
// Near 128 and -128, exp() overflows and underflows. A key of zeros would take all the weight.
TEST_F(Scores, AllLarge) {
  attention(gpu, {.heads = 1, .tokens = 80, .queries = {2, 6}, .keys = {2, 6}});
}
TEST_F(Scores, AllVeryNegative) {
  attention(gpu, {.heads = 1, .tokens = 80, .queries = {2, 6}, .keys = {-6, -2}});
}

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a head. A GPU has room for 2048 tokens; the simulator's small problem has fewer.
  std::size_t tokens = 2048;
  while (2 * scratch_bytes_of_head(tokens) > capacity.bytes) tokens /= 2;
  const std::size_t bytes = 4 * tokens * kWidth * sizeof(__half);
  // Blocks of 128 queries then come to 12 for each SM, which is whole waves for most kernels.
  const std::size_t heads = std::min(3 * capacity.multiprocessors / 4, capacity.bytes / 4 / bytes);
  const std::size_t scratch_heads =
      (capacity.bytes - (heads * bytes)) / scratch_bytes_of_head(tokens);
  return {.problem =
              [=](Gpu& gpu, std::size_t size) {
                attention(gpu, {.heads = size,
                                .tokens = tokens,
                                .scratch_heads = scratch_heads,
                                .checked_one_in = 128});
              },
          .size = heads,
          .bytes_per_item = static_cast<double>(bytes),
          .operations_per_item = static_cast<double>(4 * tokens * tokens * kWidth),
          .arithmetic = {"mma", static_cast<double>(2 * tokens * tokens * kWidth)},
          .largest = 256};
}
