#include "lesson.h"

constexpr int kThreads = 256;

// Each run of `length` elements holds its own running totals. This joins the runs in pairs: every
// element of a second run adds the last element of the first.
__global__ void join_runs(unsigned* sums, unsigned length, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned run_start = i & ~(length - 1);
  const bool in_second_run = (i & length) != 0;
  if (i < n && in_second_run) sums[i] += sums[run_start - 1];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  cudaMemcpyAsync(args.sums, args.values, args.n * sizeof *args.sums, cudaMemcpyDeviceToDevice,
                  stream);
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  for (unsigned length = 1; length < args.n; length *= 2) {
    join_runs<<<blocks, kThreads, 0, stream>>>(args.sums, length, args.n);
  }
}
