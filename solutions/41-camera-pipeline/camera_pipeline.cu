// Turns a frame from the sensor into a picture, in two launches.
#include "lesson.h"

constexpr int kWarp = 32;
constexpr int kRepairSide = 2 * kRepairRadius + 1;
constexpr int kRepairWarps = 4;
constexpr int kRepairRows = 8;  // For each thread.
constexpr int kDenoiseWarps = 4;
constexpr int kDenoiseRows = 6;  // For each thread.
static_assert(kRepairSide == 5 && kRepairRows % 2 == 0, "repair finds two medians of 25 at a time");

// Outside the frame, the nearest pixel of the edge is used.
__device__ int pixel_at(const int* frame, int x, int y, const Args& args) {
  x = min(max(x, 0), args.width - 1);
  y = min(max(y, 0), args.height - 1);
  return frame[y * args.width + x];
}

// The levels of two neighbouring pixels, 16 bits each. __vminu2 and __vmaxu2 work on both halves.
using Pair = unsigned;

// Every index into a list is known at compile time, so it stays in registers.
template <int Count>
struct List {
  Pair at[Count > 0 ? Count : 1];
};

template <int First, int Count, int Stride = 1, int N>
__device__ List<Count> slice(const List<N>& list) {
  List<Count> part = {};
#pragma unroll
  for (int i = 0; i < Count; ++i) part.at[i] = list.at[First + i * Stride];
  return part;
}

// Batcher's odd-even merge of two sorted lists. The compiler drops the results that are not used.
template <int N, int M>
__device__ List<N + M> merge(const List<N>& a, const List<M>& b) {
  if constexpr (N == 0) {
    return b;
  } else if constexpr (M == 0) {
    return a;
  } else if constexpr (N == 1 && M == 1) {
    return {{__vminu2(a.at[0], b.at[0]), __vmaxu2(a.at[0], b.at[0])}};
  } else {
    const auto even = merge(slice<0, (N + 1) / 2, 2>(a), slice<0, (M + 1) / 2, 2>(b));
    const auto odd = merge(slice<1, N / 2, 2>(a), slice<1, M / 2, 2>(b));
    List<N + M> merged;
    merged.at[0] = even.at[0];
#pragma unroll
    for (int i = 1; 2 * i < N + M; ++i) {
      merged.at[2 * i - 1] = __vminu2(odd.at[i - 1], even.at[i]);
      merged.at[2 * i] = __vmaxu2(odd.at[i - 1], even.at[i]);
    }
    if constexpr (N % 2 == 0 && M % 2 == 0) merged.at[N + M - 1] = odd.at[(N + M) / 2 - 1];
    if constexpr (N % 2 == 1 && M % 2 == 1) merged.at[N + M - 1] = even.at[(N + M) / 2];
    return merged;
  }
}

template <int N>
__device__ List<N> sort(const List<N>& list) {
  if constexpr (N == 1) {
    return list;
  } else {
    return merge(sort(slice<0, N / 2>(list)), sort(slice<N / 2, N - N / 2>(list)));
  }
}

__device__ void store_repaired(int x, int y, int own, int median, const Args& args) {
  if (x >= args.width || y >= args.height) return;
  args.repaired[y * args.width + x] = abs(own - median) > args.defect_limit ? median : own;
}

// Stage 1. A thread has two columns of pixels. It sorts each row of their windows only once.
__global__ void repair(const Args args) {
  const int x = (blockIdx.x * kWarp + threadIdx.x) * 2;
  const int top = (blockIdx.y * kRepairWarps + threadIdx.y) * kRepairRows;
  if (x >= args.width || top >= args.height) return;

  constexpr int kRows = kRepairRows + 2 * kRepairRadius;
  List<kRepairSide> rows[kRows];
  Pair centres[kRows];
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    const int y = top + row - kRepairRadius;
    List<kRepairSide> pairs;
#pragma unroll
    for (int column = 0; column < kRepairSide; ++column) {
      const int left = x + column - kRepairRadius;
      pairs.at[column] =
          pixel_at(args.raw, left, y, args) + (pixel_at(args.raw, left + 1, y, args) << 16);
    }
    centres[row] = pairs.at[kRepairRadius];
    rows[row] = sort(pairs);
  }

#pragma unroll
  for (int row = 0; row < kRepairRows; row += 2) {
    // Two windows, one above the other, share four rows. Of those 20 values, the lowest 7 and the
    // highest 7 cannot be the median of 25. It is the median of the other 6 and the fifth row.
    const List<6> middle = slice<7, 6>(
        merge(merge(rows[row + 1], rows[row + 2]), merge(rows[row + 3], rows[row + 4])));
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const Pair median = merge(middle, rows[row + i * kRepairSide]).at[5];
      const Pair own = centres[row + i + kRepairRadius];
      store_repaired(x, top + row + i, own & 0xffff, median & 0xffff, args);
      store_repaired(x + 1, top + row + i, own >> 16, median >> 16, args);
    }
  }
}

// Stage 3: corrects for the lens, and applies the display's gamma curve.
__device__ float develop(float level, int x, int y, const Args& args) {
  const float across = __fdividef(x + 0.5f, args.width) - 0.5f;
  const float down = __fdividef(y + 0.5f, args.height) - 0.5f;
  const float gain = 1 + args.shading * (across * across + down * down);
  return __powf(fminf(level * gain * (1.0f / kWhite), 1.0f), __fdividef(1, args.gamma));
}

// Stages 2 and 3. A thread has one column of pixels, whose windows overlap.
__global__ void denoise_and_develop(const Args args) {
  constexpr int kThreads = kWarp * kDenoiseWarps;
  constexpr int kTileWidth = kWarp + 2 * kDenoiseRadius;
  constexpr int kTileHeight = kDenoiseWarps * kDenoiseRows + 2 * kDenoiseRadius;
  // As bytes, the table has only two words in each bank, so a lookup takes at most two passes.
  __shared__ unsigned char by_difference[kDifferences];
  __shared__ int tile[kTileHeight][kTileWidth];

  const int left = blockIdx.x * kWarp;
  const int top = blockIdx.y * kDenoiseWarps * kDenoiseRows;
  const int thread = threadIdx.y * kWarp + threadIdx.x;
#pragma unroll
  for (int first = 0; first < kTileHeight * kTileWidth; first += kThreads) {
    const int row = (first + thread) / kTileWidth;
    const int column = (first + thread) % kTileWidth;
    const int level =
        pixel_at(args.repaired, left + column - kDenoiseRadius, top + row - kDenoiseRadius, args);
    if (row < kTileHeight) tile[row][column] = level;
  }
#pragma unroll 1
  for (int i = thread; i < kDifferences; i += kThreads) by_difference[i] = args.by_difference[i];
  __syncthreads();

  const int first_row = threadIdx.y * kDenoiseRows;
  if (top + first_row >= args.height) return;

  int own[kDenoiseRows];
  int sums[kDenoiseRows] = {};
  int weights[kDenoiseRows] = {};
#pragma unroll
  for (int i = 0; i < kDenoiseRows; ++i) {
    own[i] = tile[first_row + i + kDenoiseRadius][threadIdx.x + kDenoiseRadius];
  }
#pragma unroll 1
  for (int column = 0; column < kDenoiseSide; ++column) {
#pragma unroll
    for (int i = 0; i < kDenoiseRows; ++i) {
#pragma unroll
      for (int row = 0; row < kDenoiseSide; ++row) {
        // The compiler loads each level once, for up to 7 pixels. __sad is |a - b| + c.
        const int other = tile[first_row + i + row][threadIdx.x + column];
        const int likeness = by_difference[__sad(other, own[i], 0) / kLevelsPerDifference];
        const int weight = args.by_position[row][column] * likeness;
        sums[i] += weight * other;
        weights[i] += weight;
      }
    }
  }

#pragma unroll
  for (int i = 0; i < kDenoiseRows; ++i) {
    const int x = left + threadIdx.x;
    const int y = top + first_row + i;
    const float shown = develop(__fdividef(sums[i], weights[i]), x, y, args);
    if (x < args.width && y < args.height) args.picture[y * args.width + x] = shown;
  }
}

static dim3 blocks_for(const Args& args, int width, int height) {
  return dim3((args.width + width - 1) / width, (args.height + height - 1) / height);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.width == 0 || args.height == 0) return;

  const dim3 repair_blocks = blocks_for(args, 2 * kWarp, kRepairWarps * kRepairRows);
  repair<<<repair_blocks, dim3(kWarp, kRepairWarps), 0, stream>>>(args);

  const dim3 denoise_blocks = blocks_for(args, kWarp, kDenoiseWarps * kDenoiseRows);
  denoise_and_develop<<<denoise_blocks, dim3(kWarp, kDenoiseWarps), 0, stream>>>(args);
}
