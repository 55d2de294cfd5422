// The search is a matrix product of bytes, so the tensor cores can do it.
#include <climits>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kBatches =
    8;  // For each warp. A batch is 32 symbols, and gives a result to each lane.
constexpr int kSymbolsPerWarp = 32 * kBatches;
constexpr int kSymbolsPerBlock = kThreads / 32 * kSymbolsPerWarp;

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

// Two lanes each have a candidate for `a` and one for `b`. The lower lane gets the better `a`, and
// the upper lane the better `b`.
__device__ int merge(int a, int b, int distance) {
  const bool is_upper = threadIdx.x & distance;
  return max(is_upper ? b : a, __shfl_xor_sync(0xffffffff, is_upper ? a : b, distance));
}

// Lane l gets the result of symbol l / 4 of group l % 4.
__device__ int search_batch(const int (&symbols)[4], const int (&codes)[kCodes / 8]) {
  int best[4] = {INT_MIN, INT_MIN, INT_MIN, INT_MIN};
#pragma unroll
  for (int c = 0; c < kCodes / 8; ++c) {
    for (int group = 0; group < 4; group += 2) {
      const int4 sums = correlate(symbols[group], symbols[group + 1], codes[c]);
      best[group] = __vimax3_s32(best[group], sums.x, sums.y);  // One instruction on Hopper.
      best[group + 1] = __vimax3_s32(best[group + 1], sums.z, sums.w);
    }
  }
  return merge(merge(best[0], best[1], 1), merge(best[2], best[3], 1), 2);
}

__global__ void __launch_bounds__(kThreads)
    search(const int* __restrict__ symbol_words, const int* __restrict__ code_words,
           int* __restrict__ best, int n) {
  const int lane = threadIdx.x % 32;
  const int first = blockIdx.x * kSymbolsPerBlock + threadIdx.x / 32 * kSymbolsPerWarp;

  // All the loads come first, so that they are in flight together.
  const int* own_words = symbol_words + 4 * first + lane;
  const int left = n - first - lane / 4;
  int symbols[kBatches][4], codes[kCodes / 8];
#pragma unroll
  for (int group = 0; group < 4 * kBatches; ++group)
    symbols[group / 4][group % 4] = 8 * group < left ? own_words[32 * group] : 0;
  for (int c = 0; c < kCodes / 8; ++c) codes[c] = code_words[32 * c + lane];

#pragma unroll
  for (int batch = 0; batch < kBatches; ++batch) {
    const int result = search_batch(symbols[batch], codes);
    const int i = first + 32 * batch + lane % 4 * 8 + lane / 4;
    if (i < n) best[i] = result;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSymbolsPerBlock - 1) / kSymbolsPerBlock;
  search<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<const int*>(args.symbols),
                                          reinterpret_cast<const int*>(args.codes), args.best,
                                          args.n);
}
