// CUB's device-wide primitives, with their look-back between blocks and their padded tiles.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "lesson.h"

template <class Call>
void with_storage(cudaStream_t stream, Call call) {
  void* storage = nullptr;
  std::size_t bytes = 0;
  call(storage, bytes);
  cudaMallocAsync(&storage, bytes, stream);
  call(storage, bytes);
  cudaFreeAsync(storage, stream);
}

// The samples, and then enough zeros to need many blocks.
constexpr int kPadded = 30'011;

int* padded(const Args& args, cudaStream_t stream) {
  int* values = zeros(kPadded, stream);
  cudaMemcpyAsync(values, args.in, args.n * sizeof(int), cudaMemcpyDeviceToDevice, stream);
  return values;
}

void reduce(const int* values, const Args& args, cudaStream_t stream) {
  with_storage(stream, [&](void* storage, std::size_t& bytes) {
    cub::DeviceReduce::Sum(storage, bytes, values, args.total, kPadded, stream);
  });
}

// right
CASE(reduce) { reduce(padded(args, stream), args, stream); }

// right
CASE(scan) {
  int* values = padded(args, stream);
  int* sums = scratch(kPadded);
  with_storage(stream, [&](void* storage, std::size_t& bytes) {
    cub::DeviceScan::InclusiveSum(storage, bytes, values, sums, kPadded, stream);
  });
  cudaMemcpyAsync(args.total, sums + kPadded - 1, sizeof(int), cudaMemcpyDeviceToDevice, stream);
}

// right
CASE(sort) {
  int* values = padded(args, stream);
  int* sorted = scratch(kPadded);
  with_storage(stream, [&](void* storage, std::size_t& bytes) {
    cub::DeviceRadixSort::SortKeys(storage, bytes, values, sorted, kPadded, 0, 32, stream);
  });
  reduce(sorted, args, stream);
}
