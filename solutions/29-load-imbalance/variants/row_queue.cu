// Threads take rows from a queue. That evens out many rows, but cannot divide one.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 4;

__global__ void multiply_rows(Args args, int* next_row) {
  for (int row = atomicAdd(next_row, 1); row < args.row_count; row = atomicAdd(next_row, 1)) {
    const int end = args.row_starts[row + 1];
    float sum = 0;
    for (int i = args.row_starts[row]; i < end; ++i) {
      sum += args.values[i] * args.x[args.columns[i]];
    }
    args.y[row] = sum;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  int device = 0, multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaMemsetAsync(args.scratch, 0, sizeof *args.scratch, stream);
  multiply_rows<<<multiprocessors * kBlocksPerMultiprocessor, kThreads, 0, stream>>>(args,
                                                                                     args.scratch);
}
