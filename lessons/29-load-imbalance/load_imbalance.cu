#include "lesson.h"

constexpr int kThreads = 256;

__global__ void multiply_rows(Args args) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= args.row_count) return;
  const int end = args.row_starts[row + 1];
  float sum = 0;
  for (int i = args.row_starts[row]; i < end; ++i) {
    sum += args.values[i] * args.x[args.columns[i]];
  }
  args.y[row] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.row_count == 0) return;
  const int blocks = (args.row_count + kThreads - 1) / kThreads;
  multiply_rows<<<blocks, kThreads, 0, stream>>>(args);
}
