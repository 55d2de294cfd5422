// Replaces the division and the remainder, as the compiler has already done.
// expect: too_slow
#include <climits>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr int kDocumentsPerBlock = 1024;
constexpr int kTableSize = kCentroids * kParts;

// Stage 1. A query's table holds its distance from each centroid, in each part.
__global__ void make_tables(Args args) {
  const int query = blockIdx.x;
  const int centroid = blockIdx.y;
  const int part = threadIdx.x;
  const std::int8_t* values = args.queries + query * kDimensions + part * kPartLength;
  const std::int8_t* centre = args.centroids + (part * kCentroids + centroid) * kPartLength;

  unsigned distance = 0;
  for (int i = 0; i < kPartLength; ++i) {
    const int difference = values[i] - centre[i];
    distance += difference * difference;
  }
  args.tables[query * kTableSize + centroid * kParts + part] = distance;
}

// Stage 2. A document's distance is the sum of one table entry for each part.
__global__ void score_documents(Args args) {
  __shared__ unsigned table[kCentroids][kParts];
  const int query = blockIdx.x;
  for (int i = threadIdx.x; i < kTableSize; i += kThreads) {
    table[i / kParts][i % kParts] = args.tables[query * kTableSize + i];
  }
  __syncthreads();

  const int first = blockIdx.y * kDocumentsPerBlock;
  const int end = min(first + kDocumentsPerBlock, args.documents);
  for (int document = first + threadIdx.x; document < end; document += kThreads) {
    const std::uint8_t* code = args.codes + document * kCodeBytes;
    unsigned distance = 0;
    for (int i = 0; i < kCodeBytes; ++i) {
      const unsigned pair = code[i];
      distance += table[pair & 15][2 * i];
      distance += table[pair >> 4][2 * i + 1];
    }
    args.distances[query * args.documents + document] = distance;
  }
}

__device__ Match nearer(Match a, Match b) {
  return a.distance < b.distance || (a.distance == b.distance && a.document < b.document) ? a : b;
}

__device__ Match nearest_in_warp(Match match) {
  for (int offset = 16; offset > 0; offset /= 2) {
    match = nearer(match, {__shfl_xor_sync(0xffffffff, match.document, offset),
                           __shfl_xor_sync(0xffffffff, match.distance, offset)});
  }
  return match;
}

// Each query has its own flag, so that no query waits for another.
__device__ int in_use[kQueries];

__device__ void submit(Match* nearest, int query, Match match) {
  while (atomicCAS(&in_use[query], 0, 1) != 0) __nanosleep(200);
  __threadfence();
  volatile Match& best = nearest[query];
  const Match winner = nearer(match, {best.document, best.distance});
  best.document = winner.document;
  best.distance = winner.distance;
  __threadfence();
  atomicExch(&in_use[query], 0);
}

// Stage 3. Each block finds the nearest of its own documents, and submits only that one.
__global__ void pick_nearest(Args args) {
  const int query = blockIdx.x;
  const unsigned first = blockIdx.y * kDocumentsPerBlock + threadIdx.x;
  const unsigned* distances = args.distances + query * args.documents;

  Match match{UINT_MAX, UINT_MAX};
  for (int step = 0; step < kDocumentsPerBlock; step += kThreads) {
    const unsigned document = first + step;
    match = nearer(match, {document, document < args.documents ? distances[document] : UINT_MAX});
  }
  match = nearest_in_warp(match);

  __shared__ Match of_warps[kWarps];
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = match;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (const Match each : of_warps) match = nearer(match, each);
    submit(args.nearest, query, match);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.nearest, 0xff, kQueries * sizeof(Match), stream);
  if (args.documents == 0) return;

  // The blocks for the same documents are neighbours, so DRAM delivers each code only once.
  const dim3 grid(kQueries, (args.documents + kDocumentsPerBlock - 1) / kDocumentsPerBlock);
  make_tables<<<dim3(kQueries, kCentroids), kParts, 0, stream>>>(args);
  score_documents<<<grid, kThreads, 0, stream>>>(args);
  pick_nearest<<<grid, kThreads, 0, stream>>>(args);
}
