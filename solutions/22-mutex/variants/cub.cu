// CUB's reduction, whose speed is the one to compare with.
// expect: passed
#include <cub/device/device_reduce.cuh>

#include "lesson.h"

void find_best(void* scratch, std::size_t& bytes, const Args& args, cudaStream_t stream) {
#if CUB_VERSION >= 200800
  cub::DeviceReduce::ArgMin(scratch, bytes, args.misfits, &args.best->misfit, &args.best->index,
                            args.n, stream);
#else
  auto* best = reinterpret_cast<cub::KeyValuePair<int, unsigned>*>(args.best);
  cub::DeviceReduce::ArgMin(scratch, bytes, args.misfits, best, args.n, stream);
#endif
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) {
    cudaMemsetAsync(args.best, 0xff, sizeof *args.best, stream);
    return;
  }
  void* scratch = nullptr;
  std::size_t bytes = 0;
  find_best(scratch, bytes, args, stream);
  cudaMallocAsync(&scratch, bytes, stream);
  find_best(scratch, bytes, args, stream);
  cudaFreeAsync(scratch, stream);
}
