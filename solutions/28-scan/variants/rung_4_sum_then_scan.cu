// Only sums the pieces first, and scans them once their starts are known: two reads and one write.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kLoadsPerThread = 8;

constexpr int kLanes = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kWarps = kThreads / kLanes;
constexpr int kRow = 4 * kLanes;  // The values that a warp fetches with one load.
constexpr int kWarpValues = kLoadsPerThread * kRow;

// A thread's values: four neighbours from each of its warp's rows.
using Fours = uint4[kLoadsPerThread];

__device__ unsigned lane() { return threadIdx.x % kLanes; }

// The sum over this lane and all lower ones.
__device__ unsigned warp_scan(unsigned value) {
#pragma unroll
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const unsigned lower = __shfl_up_sync(kAllLanes, value, distance);
    if (lane() >= distance) value += lower;
  }
  return value;
}

__device__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  return __shfl_sync(kAllLanes, warp_scan(value), kLanes - 1);
#endif
}

// `first` is the warp's first index. Values past the end count as 0.
__device__ void load(Fours& fours, const unsigned* values, unsigned first, unsigned n) {
  if (first + kWarpValues <= n) {
    const uint4* own = reinterpret_cast<const uint4*>(values + first) + lane();
#pragma unroll
    for (int row = 0; row < kLoadsPerThread; ++row) fours[row] = own[row * kLanes];
    return;
  }
  const auto at = [&](unsigned i) { return i < n ? values[i] : 0; };
#pragma unroll
  for (int row = 0; row < kLoadsPerThread; ++row) {
    const unsigned i = first + row * kRow + 4 * lane();
    fours[row] = {at(i), at(i + 1), at(i + 2), at(i + 3)};
  }
}

__device__ void store(uint4 four, unsigned* sums, unsigned i, unsigned n) {
  if (i + 4 <= n) {
    reinterpret_cast<uint4*>(sums)[i / 4] = four;
    return;
  }
  if (i < n) sums[i] = four.x;
  if (i + 1 < n) sums[i + 1] = four.y;
  if (i + 2 < n) sums[i + 2] = four.z;
}

// Stores the running totals of a warp's values, given the sum of all values before them.
__device__ void scan_rows(const Fours& fours, unsigned before, unsigned* sums, unsigned first,
                          unsigned n) {
#pragma unroll
  for (int row = 0; row < kLoadsPerThread; ++row) {
    const auto [x, y, z, w] = fours[row];
    const unsigned scanned = warp_scan(x + y + z + w);
    const unsigned last = before + scanned;
    store({last - w - z - y, last - w - z, last - w, last}, sums, first + row * kRow + 4 * lane(),
          n);
    before += __shfl_sync(kAllLanes, scanned, kLanes - 1);
  }
}

// A piece is one warp's values, so no kernel needs shared memory or a barrier.
__device__ unsigned own_piece() { return blockIdx.x * kWarps + threadIdx.x / kLanes; }

__global__ void sum_pieces(const unsigned* values, unsigned* totals, unsigned n) {
  const unsigned first = own_piece() * kWarpValues;
  if (first >= n) return;
  Fours fours;
  load(fours, values, first, n);
  unsigned sum = 0;
#pragma unroll
  for (const uint4 four : fours) sum += four.x + four.y + four.z + four.w;
  sum = warp_sum(sum);
  if (lane() == 0) totals[own_piece()] = sum;
}

__global__ void scan_pieces(const unsigned* values, unsigned* sums, const unsigned* totals,
                            unsigned n) {
  const unsigned first = own_piece() * kWarpValues;
  if (first >= n) return;
  Fours fours;
  load(fours, values, first, n);
  scan_rows(fours, first > 0 ? totals[own_piece() - 1] : 0, sums, first, n);
}

void scan(const unsigned* values, unsigned* sums, unsigned* totals, unsigned n,
          cudaStream_t stream) {
  const unsigned pieces = (n + kWarpValues - 1) / kWarpValues;
  const unsigned blocks = (pieces + kWarps - 1) / kWarps;
  if (pieces > 1) {
    sum_pieces<<<blocks, kThreads, 0, stream>>>(values, totals, n);
    const unsigned padded = (pieces + 3) / 4 * 4;  // Keeps the next level aligned for uint4.
    scan(totals, totals, totals + padded, pieces, stream);
  }
  scan_pieces<<<blocks, kThreads, 0, stream>>>(values, sums, totals, n);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) scan(args.values, args.sums, args.scratch, args.n, stream);
}
