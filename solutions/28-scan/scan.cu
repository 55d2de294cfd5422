#include <cuda/atomic>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kLoadsPerThread = 16;
constexpr int kBlocksPerMultiprocessor = 5;
constexpr unsigned kPauseNanoseconds = 100;

constexpr int kLanes = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kWarps = kThreads / kLanes;
constexpr int kRow = 4 * kLanes;  // The values that a warp fetches with one load.
constexpr int kWarpValues = kLoadsPerThread * kRow;
constexpr int kTile = kWarps * kWarpValues;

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

// Replaces a warp's values with their running totals.
__device__ void scan_rows(Fours& fours) {
  unsigned before = 0;
#pragma unroll
  for (uint4& four : fours) {
    const auto [x, y, z, w] = four;
    const unsigned scanned = warp_scan(x + y + z + w);
    const unsigned last = before + scanned;
    four = {last - w - z - y, last - w - z, last - w, last};
    before += __shfl_sync(kAllLanes, scanned, kLanes - 1);
  }
}

// What a tile tells the later ones. Both members travel in one 64-bit access, so no fence is
// needed between them.
enum class Known : unsigned { nothing, own_sum, sum_from_start };
struct alignas(8) Status {
  Known known;
  unsigned sum;
};
using StatusRef = cuda::atomic_ref<Status, cuda::thread_scope_device>;

// Each status has a cache line to itself, so that the waiting blocks do not all queue at a few
// lines.
struct alignas(128) Slot {
  Status status;
};

__device__ void publish(Slot& slot, Status status) {
  if (lane() == 0) StatusRef(slot.status).store(status, cuda::memory_order_relaxed);
}

// Each lane waits for the status of one tile. A negative tile stands for the start of the array.
__device__ Status wait_for(Slot* slots, int tile) {
  Status status{Known::sum_from_start, 0};
  while (true) {
    if (tile >= 0) status = StatusRef(slots[tile].status).load(cuda::memory_order_relaxed);
    if (__all_sync(kAllLanes, status.known != Known::nothing)) return status;
    __nanosleep(kPauseNanoseconds);
  }
}

// The sum of all earlier tiles. A warp goes back 32 tiles at a time, until it meets one whose sum
// reaches to the start.
__device__ unsigned look_back(Slot* slots, int tile) {
  unsigned sum = 0;
  for (int earlier = tile - 1 - lane();; earlier -= kLanes) {
    const Status status = wait_for(slots, earlier);
    const unsigned complete_lanes = __ballot_sync(kAllLanes, status.known == Known::sum_from_start);
    const unsigned nearer_lanes = (1u << lane()) - 1;
    if ((complete_lanes & nearer_lanes) == 0) sum += status.sum;
    if (complete_lanes != 0) return warp_sum(sum);
  }
}

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    scan_tiles(const unsigned* __restrict__ values, unsigned* __restrict__ sums,
               unsigned* next_tile, Slot* slots, unsigned n) {
  // Tiles go out in the order in which blocks start, so a block waits only for running ones.
  __shared__ unsigned tile;
  if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
  __syncthreads();

  const unsigned warp = threadIdx.x / kLanes;
  const unsigned first = tile * kTile + warp * kWarpValues;
  Fours fours;
  load(fours, values, first, n);

  // Later tiles wait for this tile's sum, so it comes before the scan.
  __shared__ unsigned warp_sums[kWarps], before_warp[kWarps];
  unsigned sum = 0;
#pragma unroll
  for (const uint4 four : fours) sum += four.x + four.y + four.z + four.w;
  sum = warp_sum(sum);
  if (lane() == 0) warp_sums[warp] = sum;
  __syncthreads();

  const unsigned own = lane() < kWarps ? warp_sums[lane()] : 0;
  const unsigned tile_sum = warp_sum(own);
  if (warp == 0) publish(slots[tile], {Known::own_sum, tile_sum});

  // This needs nothing from the earlier tiles, and gives them time to publish their sums.
  scan_rows(fours);

  if (warp == 0) {
    const unsigned within_tile = warp_scan(own) - own;
    const unsigned before_tile = look_back(slots, tile);
    publish(slots[tile], {Known::sum_from_start, before_tile + tile_sum});
    if (lane() < kWarps) before_warp[lane()] = before_tile + within_tile;
  }
  __syncthreads();

  const unsigned before = before_warp[warp];
#pragma unroll
  for (int row = 0; row < kLoadsPerThread; ++row) {
    const auto [x, y, z, w] = fours[row];
    store({before + x, before + y, before + z, before + w}, sums, first + row * kRow + 4 * lane(),
          n);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned tiles = (args.n + kTile - 1) / kTile;
  // The counter has a cache line to itself, and the slots follow it.
  constexpr int kCounterWords = 32;
  Slot* slots = reinterpret_cast<Slot*>(args.scratch + kCounterWords);
  cudaMemsetAsync(args.scratch, 0, kCounterWords * sizeof(unsigned) + tiles * sizeof(Slot), stream);
  scan_tiles<<<tiles, kThreads, 0, stream>>>(args.values, args.sums, args.scratch, slots, args.n);
}
