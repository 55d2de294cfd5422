// Checks, by assertions of its own, how threads work together, and then does lesson 01's job.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cassert>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "lesson.h"

constexpr int kThreads = 96;
constexpr int kBlocks = 5;
constexpr unsigned kAll = 0xffffffff;

__device__ int lock, guarded, arrivals;

__global__ void warps() {
  const int lane = threadIdx.x % 32;
  assert(__shfl_sync(kAll, lane, 3, 8) == lane / 8 * 8 + 3);
  assert(__shfl_up_sync(kAll, lane, 2, 16) == (lane % 16 < 2 ? lane : lane - 2));
  assert(__shfl_down_sync(kAll, lane, 5) == (lane > 26 ? lane : lane + 5));
  assert(__shfl_xor_sync(kAll, 0.5 * lane, 9) == 0.5 * (lane ^ 9));
  assert(__ballot_sync(kAll, lane % 2) == 0xaaaaaaaa);
  assert(__any_sync(kAll, lane == 7) && !__all_sync(kAll, lane != 7));
  assert(__match_any_sync(kAll, lane / 4) == 0xfu << (lane / 4 * 4));
  assert(__syncthreads_count(lane < 3) == 9);
  assert(__syncthreads_or(threadIdx.x == 95) && !__syncthreads_and(threadIdx.x != 95));

  __shared__ int passed[kThreads];
  if (lane < 16) {
    passed[threadIdx.x] = lane;
    __syncwarp();
  } else {
    __syncwarp();
    assert(passed[threadIdx.x - 16] == lane - 16);
  }
  const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  if (lane >= 8) assert(reduce(tile, lane, cooperative_groups::plus<int>()) == lane / 8 * 64 + 28);
}

// Every lane of every block takes the lock, and then all blocks wait for each other.
__global__ void spin() {
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence();
  *static_cast<volatile int*>(&guarded) = *static_cast<volatile int*>(&guarded) + 1;
  __threadfence();
  atomicExch(&lock, 0);

  atomicAdd(&arrivals, 1);
  while (*static_cast<volatile int*>(&arrivals) < kBlocks * kThreads) continue;
  assert(*static_cast<volatile int*>(&guarded) == kBlocks * kThreads);
}

__global__ void primitives() {
  using Reduce = cub::BlockReduce<int, kThreads>;
  using Scan = cub::BlockScan<int, kThreads>;
  using Sort = cub::BlockRadixSort<int, kThreads, 2>;
  __shared__ Reduce::TempStorage reducing;
  __shared__ Scan::TempStorage scanning;
  __shared__ Sort::TempStorage sorting;
  __shared__ cub::WarpReduce<float>::TempStorage warp_reducing[kThreads / 32];
  __shared__ cub::WarpScan<long long>::TempStorage warp_scanning[kThreads / 32];
  const int own = threadIdx.x;

  const int total = Reduce(reducing).Sum(own);
  assert(own > 0 || total == kThreads * (kThreads - 1) / 2);
  int before = 0;
  Scan(scanning).ExclusiveSum(own, before);
  assert(before == own * (own - 1) / 2);
  int keys[2] = {2 * own * 7 % (2 * kThreads), (2 * own + 1) * 7 % (2 * kThreads)};
  Sort(sorting).Sort(keys);
  assert(keys[0] == 2 * own && keys[1] == 2 * own + 1);
  const float warp_total = cub::WarpReduce<float>(warp_reducing[own / 32]).Sum(0.5f);
  assert(own % 32 > 0 || warp_total == 16);
  long long running = 0;
  cub::WarpScan<long long>(warp_scanning[own / 32]).InclusiveSum(1LL << 31, running);
  assert(running == (own % 32 + 1LL) << 31);
}

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) return mix<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
  warps<<<1, kThreads>>>();
  spin<<<kBlocks, kThreads>>>();
  primitives<<<2, kThreads>>>();
}
