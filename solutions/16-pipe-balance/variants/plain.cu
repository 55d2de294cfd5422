// The bytes stay packed, and each instruction makes four products.
#include <climits>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kSymbolsPerThread = 4;  // They share the work of fetching each code.
constexpr int kSymbolsPerBlock = kThreads * kSymbolsPerThread;

// Chips in the form that the inner loop needs.
using Operand = int4;

__device__ Operand fetch(const Chips* chips) { return *reinterpret_cast<const Operand*>(chips); }

__device__ int correlate(Operand symbol, Operand code) {
  int sum = __dp4a(symbol.x, code.x, 0);
  sum = __dp4a(symbol.y, code.y, sum);
  sum = __dp4a(symbol.z, code.z, sum);
  return __dp4a(symbol.w, code.w, sum);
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
