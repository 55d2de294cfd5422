// A warp for each row. The longest row still decides the time, at 32 entries a step.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

__global__ void multiply_rows(Args args) {
  const int row = blockIdx.x * kWarps + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (row >= args.row_count) return;
  const int end = args.row_starts[row + 1];
  float sum = 0;
  for (int i = args.row_starts[row] + lane; i < end; i += 32) {
    sum += args.values[i] * args.x[args.columns[i]];
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (lane == 0) args.y[row] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.row_count == 0) return;
  multiply_rows<<<(args.row_count + kWarps - 1) / kWarps, kThreads, 0, stream>>>(args);
}
