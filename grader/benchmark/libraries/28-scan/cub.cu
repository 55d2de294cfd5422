#include <cub/device/device_scan.cuh>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  // The 32-bit count selects CUB's kernel with 32-bit offsets.
  std::size_t bytes = scratch_words(args.n) * sizeof *args.scratch;
  cub::DeviceScan::InclusiveSum(args.scratch, bytes, args.values, args.sums,
                                static_cast<int>(args.n), stream);
}
