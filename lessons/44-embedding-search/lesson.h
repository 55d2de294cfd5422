#pragma once

#include <cuda_runtime.h>

#include <cstdint>

constexpr int kQueries = 8;
constexpr int kParts = 128;
constexpr int kPartLength = 4;
constexpr int kDimensions = kParts * kPartLength;
constexpr int kCentroids = 16;
constexpr int kCodeBytes = kParts / 2;

struct alignas(8) Match {
  unsigned document;
  unsigned distance;
};

/// Compares a batch of queries with every document of a compressed index.
///
/// An embedding has kParts parts, of kPartLength values each. For each part, a document stores only
/// the number of one of that part's kCentroids centroids. Byte b of its code holds the number for
/// part 2b in the low four bits, and the number for part 2b + 1 in the high four.
///
/// The distance from a query to a document is the sum of the squared differences between the
/// query's values and those of the document's centroids. It is exact, and always fits in 25 bits.
///
/// A query's nearest document has the lowest distance. Of several such documents, it is the first.
/// With no documents, both members of each Match are 0xffffffff.
///
/// The buffers are in device memory, are 256-byte aligned and do not overlap.
struct Args {
  const std::int8_t* queries;    ///< `[kQueries][kDimensions]`
  const std::int8_t* centroids;  ///< `[kParts][kCentroids][kPartLength]`
  const std::uint8_t* codes;     ///< `[documents][kCodeBytes]`
  unsigned* tables;              ///< Scratch memory, for `kQueries * kCentroids * kParts` values.
  unsigned* distances;           ///< `[kQueries][documents]` results.
  Match* nearest;                ///< `[kQueries]` results.
  int documents;                 ///< From 0 to 2^20.
};

/// Launches the work on `stream`. It need not wait for it.
void solve(const Args& args, cudaStream_t stream);
