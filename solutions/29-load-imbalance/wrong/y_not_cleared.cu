// Adds to whatever y held before.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kEntriesPerThread = 8;

// The last row that starts at or before the entry. Any empty rows at that offset come before it.
__device__ int row_of(int entry, const int* row_starts, int row_count) {
  int low = 0, high = row_count;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (row_starts[middle] <= entry) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

__global__ void multiply_entries(Args args) {
  const int begin = (blockIdx.x * kThreads + threadIdx.x) * kEntriesPerThread;
  const int end = min(begin + kEntriesPerThread, args.entry_count);
  if (begin >= end) return;

  int row = row_of(begin, args.row_starts, args.row_count);
  float sum = 0;
  for (int i = begin; i < end; ++i) {
    if (i == args.row_starts[row + 1]) {
      atomicAdd(&args.y[row], sum);
      sum = 0;
      while (i == args.row_starts[row + 1]) ++row;
    }
    sum += args.values[i] * args.x[args.columns[i]];
  }
  atomicAdd(&args.y[row], sum);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.entry_count == 0) return;
  constexpr int kEntriesPerBlock = kThreads * kEntriesPerThread;
  const int blocks = (args.entry_count + kEntriesPerBlock - 1) / kEntriesPerBlock;
  multiply_entries<<<blocks, kThreads, 0, stream>>>(args);
}
