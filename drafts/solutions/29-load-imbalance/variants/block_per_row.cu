// A block for each row. The longest row is quicker, but most blocks start for one entry or none.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void multiply_rows(Args args) {
  const int row = blockIdx.x;
  const int end = args.row_starts[row + 1];
  float sum = 0;
  for (int i = args.row_starts[row] + threadIdx.x; i < end; i += kThreads) {
    sum += args.values[i] * args.x[args.columns[i]];
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(&args.y[row], sum);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.row_count == 0) return;
  cudaMemsetAsync(args.y, 0, args.row_count * sizeof *args.y, stream);
  multiply_rows<<<args.row_count, kThreads, 0, stream>>>(args);
}
