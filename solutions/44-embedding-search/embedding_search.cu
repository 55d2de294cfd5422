// One kernel, with no tables. It uses |q - c|^2 = |q|^2 + |c|^2 - 2 q.c, so one look-up of a
// centroid serves all eight queries, and the tensor cores work out the products.
#include <climits>

#include "lesson.h"

constexpr int kWarps = 16;
constexpr int kThreads = 32 * kWarps;

// A warp takes eight documents at a time. Four lanes share a code, and each has one piece of it.
constexpr int kRows = 8;
constexpr int kPieces = 4;
constexpr int kPartsPerPiece = kParts / kPieces;
constexpr int kSteps = 32;
constexpr int kDocumentsPerBlock = kWarps * kSteps * kRows;

// A Match as one number, with the distance above the document. The nearer is the smaller.
using Key = unsigned long long;

// Adds the product of an 8 x 16 and a 16 x 8 matrix of bytes. A lane gives four bytes of row
// `lane / 4` of the first, and of column `lane / 4` of the second. It gets two neighbouring sums of
// row `lane / 4`, from column `2 * (lane % 4)`.
__device__ void multiply_add(int (&sums)[2], int of_row, int of_column) {
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(sums[0]), "+r"(sums[1])
      : "r"(of_row), "r"(of_column));
}

__device__ int sum_over_pieces(int value) {
  value += __shfl_xor_sync(0xffffffff, value, 1);
  return value + __shfl_xor_sync(0xffffffff, value, 2);
}

__global__ void __launch_bounds__(kThreads, 1) search(Args args) {
  // A word holds the four values of one part.
  __shared__ int centroids[kPartsPerPiece][kPieces][kCentroids];
  __shared__ int queries[kQueries * kPieces][kPartsPerPiece + 1];
  __shared__ Key of_warps[kQueries][kWarps];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int row = lane / kPieces;
  const int piece = lane % kPieces;

  // Past the last document, a lane repeats that document and does not store the result.
  const auto load = [&](int document) {
    const auto* pieces = reinterpret_cast<const uint4*>(args.codes);
    return pieces[min(document, args.documents - 1) * kPieces + piece];
  };
  const int start = (blockIdx.x * kWarps + warp) * kSteps * kRows;
  const int end = min(start + kSteps * kRows, args.documents);
  uint4 next = load(start + row);

  for (int first = 0; first < kParts * kCentroids; first += kThreads) {
    const int i = first + threadIdx.x;
    const int part = i / kCentroids;
    centroids[part % kPartsPerPiece][part / kPartsPerPiece][i % kCentroids] =
        __ldg(reinterpret_cast<const int*>(args.centroids) + i);
  }
  for (int first = 0; first < kQueries * kParts; first += kThreads) {
    const int i = first + threadIdx.x;
    queries[i / kPartsPerPiece][lane] = __ldg(reinterpret_cast<const int*>(args.queries) + i);
  }
  __syncthreads();

  // The warp keeps all the queries in registers. This lane has one piece of query `row`.
  int query[kPartsPerPiece];
  int square = 0;
  for (int i = 0; i < kPartsPerPiece; ++i) {
    query[i] = queries[lane][i];
    square = __dp4a(query[i], query[i], square);
  }
  square = sum_over_pieces(square);

  // Its results are for queries `2 * piece` and `2 * piece + 1`.
  int query_squares[2];
  for (int k = 0; k < 2; ++k) {
    query_squares[k] = __shfl_sync(0xffffffff, square, (2 * piece + k) * kPieces);
  }

  Key best[2] = {ULLONG_MAX, ULLONG_MAX};
#pragma unroll 2
  for (int first = start; first < end; first += kRows) {
    const int document = first + row;
    const unsigned words[] = {next.x, next.y, next.z, next.w};
    if (first + kRows < end) next = load(document + kRows);

    int products[2] = {};
    int document_square = 0;
#pragma unroll
    for (int i = 0; i < kPartsPerPiece; ++i) {
      const int centre = centroids[i][piece][words[i / 8] >> (4 * (i % 8)) & 15];
      document_square = __dp4a(centre, centre, document_square);
      multiply_add(products, centre, query[i]);
    }
    document_square = sum_over_pieces(document_square);

    for (int k = 0; k < 2 && document < args.documents; ++k) {
      const unsigned distance = query_squares[k] + document_square - 2 * products[k];
      args.distances[(2 * piece + k) * args.documents + document] = distance;
      best[k] = min(best[k], Key{distance} << 32 | document);
    }
  }

  for (int k = 0; k < 2; ++k) {
    for (int offset = kPieces; offset < 32; offset *= 2) {
      best[k] = min(best[k], __shfl_xor_sync(0xffffffff, best[k], offset));
    }
    if (row == 0) of_warps[2 * piece + k][warp] = best[k];
  }
  __syncthreads();
  if (threadIdx.x < kQueries) {
    Key key = ULLONG_MAX;
    for (const Key each : of_warps[threadIdx.x]) key = min(key, each);
    atomicMin(reinterpret_cast<Key*>(args.nearest) + threadIdx.x, key);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.nearest, 0xff, kQueries * sizeof(Match), stream);
  if (args.documents == 0) return;
  const int blocks = (args.documents + kDocumentsPerBlock - 1) / kDocumentsPerBlock;
  search<<<blocks, kThreads, 0, stream>>>(args);
}
