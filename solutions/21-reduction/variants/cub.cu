// CUB's reduction, whose speed is the one to compare with.
// expect: passed
#include <cub/device/device_reduce.cuh>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  void* scratch = nullptr;
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(scratch, bytes, args.samples, args.total, args.n, stream);
  cudaMallocAsync(&scratch, bytes, stream);
  cub::DeviceReduce::Sum(scratch, bytes, args.samples, args.total, args.n, stream);
  cudaFreeAsync(scratch, stream);
}
