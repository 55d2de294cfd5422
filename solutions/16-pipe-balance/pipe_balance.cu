// The search is a matrix product of bytes, so the tensor cores can do it.
#include <cuda_pipeline.h>

#include <climits>

#include "lesson.h"

constexpr int kThreads = 128;
// For each warp. A batch is 32 symbols, and gives a result to each lane.
constexpr int kBatches = 16;
constexpr int kBatchesPerWait = 4;
constexpr int kWarps = kThreads / 32;
constexpr int kSymbolsPerWarp = 32 * kBatches;
constexpr int kSymbolsPerBlock = kWarps * kSymbolsPerWarp;

// Correlates two groups of 8 symbols with a group of 8 codes, on the tensor cores. A group is 32
// words, and lane l gives word l of each. It gets the correlations of symbol l / 4 with code
// 2 * (l % 4) and the next: in x and y for the first group, and in z and w for the second.
__device__ int4 correlate(int first_symbols, int second_symbols, int codes) {
  int4 sums;
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %7, %7, %7};"
      : "=r"(sums.x), "=r"(sums.y), "=r"(sums.z), "=r"(sums.w)
      : "r"(first_symbols), "r"(second_symbols), "r"(codes), "r"(0));
#else
  // Turing's instruction takes one group of symbols.
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%4, %4};"
      : "=r"(sums.x), "=r"(sums.y)
      : "r"(first_symbols), "r"(codes), "r"(0));
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%4, %4};"
      : "=r"(sums.z), "=r"(sums.w)
      : "r"(second_symbols), "r"(codes), "r"(0));
#endif
  return sums;
}

// A batch in shared memory has four words for each symbol. They hold its chips at first, and then
// four lanes' best correlations. Lane l gets the result of symbol l.
__device__ int search_batch(int4* batch, const int (&codes)[kCodes / 8], int lane) {
  int* words = reinterpret_cast<int*>(batch) + lane;
  int symbols[4], best[4] = {INT_MIN, INT_MIN, INT_MIN, INT_MIN};
  for (int group = 0; group < 4; ++group) symbols[group] = words[32 * group];
#pragma unroll
  for (int c = 0; c < kCodes / 8; ++c) {
    for (int group = 0; group < 4; group += 2) {
      const int4 sums = correlate(symbols[group], symbols[group + 1], codes[c]);
      best[group] = __vimax3_s32(best[group], sums.x, sums.y);  // One instruction on Hopper.
      best[group + 1] = __vimax3_s32(best[group + 1], sums.z, sums.w);
    }
  }
  for (int group = 0; group < 4; ++group) words[32 * group] = best[group];
  __syncwarp();
  const int4 four = batch[lane];
  return max(__vimax3_s32(four.x, four.y, four.z), four.w);
}

// A warp searches its symbols. With kWhole, they all exist, and the compiler drops the tests.
template <bool kWhole>
__device__ void search_tile(int4 (&tile)[kBatches][32], const Args& args, unsigned first,
                            int lane) {
  const auto exists = [&](int batch) { return kWhole || first + 32 * batch < args.n; };

  int codes[kCodes / 8];
  for (int c = 0; c < kCodes / 8; ++c)
    codes[c] = reinterpret_cast<const int*>(args.codes)[32 * c + lane];

  // All the copies are in flight together, and the search starts when the first are complete.
  const Chips* symbols = args.symbols + first;
#pragma unroll
  for (int b = 0; b < kBatches; ++b) {
    if (exists(b)) __pipeline_memcpy_async(&tile[b][lane], symbols + 32 * b, sizeof(Chips));
    if (b % kBatchesPerWait == kBatchesPerWait - 1) __pipeline_commit();
  }

  int* best = args.best + first;
#pragma unroll
  for (int b = 0; b < kBatches; ++b) {
    if (b % kBatchesPerWait == 0) {
      __pipeline_wait_prior((kBatches - 1 - b) / kBatchesPerWait);
      __syncwarp();
    }
    const int result = search_batch(tile[b], codes, lane);
    if (exists(b)) best[32 * b] = result;
  }
}

__global__ void __launch_bounds__(kThreads) search(Args args) {
  __shared__ int4 tiles[kWarps][kBatches][32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const unsigned first = blockIdx.x * kSymbolsPerBlock + warp * kSymbolsPerWarp + lane;
  if (blockIdx.x < args.n / kSymbolsPerBlock) {
    search_tile<true>(tiles[warp], args, first, lane);
  } else {
    search_tile<false>(tiles[warp], args, first, lane);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSymbolsPerBlock - 1) / kSymbolsPerBlock;
  search<<<blocks, kThreads, 0, stream>>>(args);
}
