#include <array>
#include <climits>
#include <mutex>

#include "judge/lesson_test.h"
#include "lesson.h"

namespace {

using namespace clinic;

constexpr std::size_t kBatch = kQueries;
constexpr std::size_t kEntries = std::size_t{kParts} * kCentroids;
constexpr std::size_t kMostDocuments = 1 << 20;
constexpr std::size_t kCodeWords = kCodeBytes / sizeof(std::uint32_t);
constexpr std::size_t kPartsInWord = kParts / kCodeWords;

/// The codes are made as words, which is quicker. The first byte is a word's lowest.
using Codes = Input<std::uint32_t>;
using Distances = std::array<unsigned, kBatch>;

/// Each query's distance from each centroid, in the order of `centroids`.
std::vector<Distances> distances_of_parts(const Input<std::int8_t>& queries,
                                          const Input<std::int8_t>& centroids) {
  std::vector<Distances> parts(kEntries);
  for (std::size_t at = 0; at < centroids.size(); ++at) {
    const std::size_t entry = at / kPartLength;
    const std::size_t dimension = (entry / kCentroids * kPartLength) + (at % kPartLength);
    for (std::size_t q = 0; q < kBatch; ++q) {
      const int difference = queries[(q * kDimensions) + dimension] - centroids[at];
      parts[entry][q] += static_cast<unsigned>(difference * difference);
    }
  }
  return parts;
}

Distances distances_of_document(const std::vector<Distances>& parts, const Codes& codes,
                                std::size_t document) {
  Distances sums{};
  for (std::size_t w = 0; w < kCodeWords; ++w) {
    std::uint32_t word = codes[(document * kCodeWords) + w];
    for (std::size_t i = 0; i < kPartsInWord; ++i, word /= kCentroids) {
      const Distances& part = parts[(((w * kPartsInWord) + i) * kCentroids) + (word % kCentroids)];
      for (std::size_t q = 0; q < kBatch; ++q) sums[q] += part[q];
    }
  }
  return sums;
}

std::vector<Distances> distances_of_all(const std::vector<Distances>& parts, const Codes& codes) {
  constexpr std::size_t kPiece = 4096;
  std::vector<Distances> all(codes.size() / kCodeWords);
  parallel_for((all.size() + kPiece - 1) / kPiece, [&](std::size_t piece) {
    for (std::size_t d = piece * kPiece; d < std::min(all.size(), (piece + 1) * kPiece); ++d) {
      all[d] = distances_of_document(parts, codes, d);
    }
  });
  return all;
}

void search_among(Gpu& gpu, const Input<std::int8_t>& queries, const Input<std::int8_t>& centroids,
                  const Codes& codes) {
  const std::size_t n = codes.size() / kCodeWords;
  const auto tables = gpu.output<unsigned>("tables", kBatch * kEntries);
  const auto distances = gpu.output<unsigned>("distances", kBatch * n);
  const auto nearest = gpu.output<unsigned>("nearest (document, distance)", 2 * kBatch);

  gpu.solve(Args{queries, centroids, codes.as<const std::uint8_t>(), tables, distances,
                 nearest.as<Match>(), static_cast<int>(n)});

  // The nearest document depends on every distance, so a third of the timed samples check it.
  const bool checks_nearest = gpu.checks_everything() || gpu.draw(0, 2) == 0;
  std::vector<Distances> parts;
  std::vector<Distances> all;
  std::once_flag once;
  const auto distance = [&](std::size_t query, std::size_t document) {
    std::call_once(once, [&] {
      parts = distances_of_parts(queries, centroids);
      if (checks_nearest) all = distances_of_all(parts, codes);
    });
    return all.empty() ? distances_of_document(parts, codes, document)[query]
                       : all[document][query];
  };
  const auto first_of_nearest = [&](std::size_t query, std::span<unsigned> match) {
    match[0] = match[1] = UINT_MAX;
    for (unsigned document = 0; document < n; ++document) {
      const unsigned own = distance(query, document);
      if (own >= match[1]) continue;
      match[0] = document;
      match[1] = own;
    }
  };
  // The arithmetic is exact, so there is no tolerance.
  EXPECT_THAT(distances, MatchesElements([&](std::size_t i) { return distance(i / n, i % n); }));
  if (!checks_nearest) return;
  EXPECT_THAT(nearest, MatchesRows(std::size_t{2}, first_of_nearest));
}

Input<std::int8_t> values(Gpu& gpu, const char* name, std::size_t count, std::int8_t low,
                          std::int8_t high) {
  return gpu.input(name, uniform<std::int8_t>(count, low, high));
}

struct Ranges {
  std::int8_t lowest_query = -128;
  std::int8_t highest_query = 127;
  std::int8_t lowest_centroid = -128;
  std::int8_t highest_centroid = 127;
};

void search(Gpu& gpu, std::size_t documents, Ranges ranges = {}) {
  const auto queries =
      values(gpu, "queries", kBatch * kDimensions, ranges.lowest_query, ranges.highest_query);
  const auto centroids = values(gpu, "centroids", kEntries * kPartLength, ranges.lowest_centroid,
                                ranges.highest_centroid);
  search_among(gpu, queries, centroids,
               gpu.input("codes", uniform<std::uint32_t>(documents * kCodeWords, 0, UINT32_MAX)));
}

using Search = SizedLessonTest<>;
TEST_P(Search, MatchesReference) { search(gpu, GetParam()); }
// The sanitizers are slow on this program, so few sizes are in their range of under 2000.
INSTANTIATE_TEST_SUITE_P(Documents, Search,
                         testing::Values(0, 1, 31, 33, 257, 1025, 2048, 4099, 30'011, 262'145));

using Drawn = LessonTest;
TEST_F(Drawn, SmallIndex) { search(gpu, gpu.draw<std::size_t>(2, 250)); }
TEST_F(Drawn, LargeIndex) { search(gpu, gpu.draw<std::size_t>(25'000, 100'000)); }

// With random codes, a search that skips a few documents is nearly always right. Here one document
// is far nearer than all the others.
using Places = SizedLessonTest<>;
TEST_P(Places, FindsTheOnlyNearDocument) {
  std::vector<std::int8_t> centroids(kEntries * kPartLength);
  for (std::size_t at = 0; at < centroids.size(); ++at) {
    centroids[at] = static_cast<std::int8_t>(at / kPartLength % kCentroids * 8);
  }
  std::vector<std::uint32_t> codes(std::max<std::size_t>(GetParam() + 1, 2100) * kCodeWords,
                                   UINT32_MAX);
  std::ranges::fill(std::span(codes).subspan(GetParam() * kCodeWords, kCodeWords), 0);
  const auto queries = values(gpu, "queries", kBatch * kDimensions, -8, 8);
  const auto on_device = gpu.input("centroids", centroids);
  search_among(gpu, queries, on_device, gpu.input("codes", codes));
}
INSTANTIATE_TEST_SUITE_P(Nearest, Places, testing::Values(0, 1023, 2099, 65'536));

using Extremes = LessonTest;
// Every distance is the largest that is possible, so all documents tie.
TEST_F(Extremes, AllEqual) { search(gpu, 2051, {-128, -128, 127, 127}); }
TEST_F(Extremes, AllEqualInALargeIndex) { search(gpu, 200'003, {5, 5, 5, 5}); }
TEST_F(Extremes, ManyTies) { search(gpu, 50'001, {0, 0, 0, 1}); }

}  // namespace

Benchmark lesson_benchmark(const Capacity& capacity) {
  // An item is a document: its code, and a distance for each query.
  constexpr std::size_t kBytes = kCodeBytes + (kBatch * sizeof(unsigned));
  return {.problem = [](Gpu& gpu, std::size_t documents) { search(gpu, documents); },
          .size = std::min(capacity.items(kBytes), (4096 * capacity.multiprocessors) - 1),
          .bytes_per_item = kBytes,
          .largest = kMostDocuments};
}
