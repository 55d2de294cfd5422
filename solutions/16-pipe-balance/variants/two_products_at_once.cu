// Widens the symbols to 16 bits, so each instruction makes only two products.
// expect: too_slow
#include <climits>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kSymbolsPerThread = 4;  // They share the work of fetching each code.
constexpr int kSymbolsPerBlock = kThreads * kSymbolsPerThread;

// Chips in the form that the inner loop needs.
using Operand = int4;

__device__ Operand fetch(const Chips* chips) { return *reinterpret_cast<const Operand*>(chips); }

// Bytes 0 and 1, or 2 and 3, as two signed 16-bit halves.
__device__ int widen(int word, int first) {
  const int low = static_cast<std::int8_t>(word >> (8 * first));
  const int high = static_cast<std::int8_t>(word >> (8 * first + 8));
  return (low & 0xffff) | high << 16;
}

__device__ int add_word(int symbol, int code, int sum) {
  return __dp2a_hi(widen(symbol, 2), code, __dp2a_lo(widen(symbol, 0), code, sum));
}

__device__ int correlate(Operand symbol, Operand code) {
  int sum = add_word(symbol.x, code.x, 0);
  sum = add_word(symbol.y, code.y, sum);
  sum = add_word(symbol.z, code.z, sum);
  return add_word(symbol.w, code.w, sum);
}

__global__ void search(Args args) {
  __shared__ Operand codes[kCodes];
  if (threadIdx.x < kCodes) codes[threadIdx.x] = fetch(args.codes + threadIdx.x);
  __syncthreads();

  const std::size_t first = std::size_t{blockIdx.x} * kSymbolsPerBlock + threadIdx.x;
  Operand symbols[kSymbolsPerThread];
  int best[kSymbolsPerThread];
  for (int k = 0; k < kSymbolsPerThread; ++k) {
    symbols[k] = fetch(args.symbols + min(first + k * kThreads, args.n - 1));
    best[k] = INT_MIN;
  }
  for (int c = 0; c < kCodes; ++c) {
    for (int k = 0; k < kSymbolsPerThread; ++k)
      best[k] = max(best[k], correlate(symbols[k], codes[c]));
  }
  for (int k = 0; k < kSymbolsPerThread; ++k) {
    if (first + k * kThreads < args.n) args.best[first + k * kThreads] = best[k];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSymbolsPerBlock - 1) / kSymbolsPerBlock;
  search<<<blocks, kThreads, 0, stream>>>(args);
}
