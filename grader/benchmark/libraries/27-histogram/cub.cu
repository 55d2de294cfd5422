#include <cub/device/device_histogram.cuh>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  const auto count = [&](void* storage, std::size_t& bytes) {
    // The 32-bit count of pixels selects CUB's kernel with 32-bit offsets.
    cub::DeviceHistogram::HistogramEven(storage, bytes, args.pixels, args.counts, kLevels + 1, 0,
                                        kLevels, static_cast<int>(args.n), stream);
  };
  if (args.n == 0) {
    cudaMemsetAsync(args.counts, 0, kLevels * sizeof *args.counts, stream);
    return;
  }
  std::size_t bytes = 0;
  count(nullptr, bytes);
  void* storage = nullptr;
  cudaMallocAsync(&storage, bytes, stream);
  count(storage, bytes);
  cudaFreeAsync(storage, stream);
}
