#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "lesson.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

// The samples of a block's tile. It is a multiple of four.
__device__ int tile_length(const Args& args, int tile) {
  return min(kThreads, args.n - tile * kThreads);
}

// Another warp's sample.
__device__ void add_opposite(const Args& args, const int* samples, int length) {
  const int at = kThreads - 1 - threadIdx.x;
  const int sample = static_cast<const volatile int*>(samples)[at];
  if (at < length) atomicAdd(args.total, sample);
}

enum class Copy { stores, words, bulk };

template <Copy How>
__global__ void through_a_barrier(Args args, int expected, bool waits) {
  alignas(16) __shared__ int tile[kThreads];
  __shared__ Barrier barrier;
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, expected);
  block.sync();
  for (int at = blockIdx.x; at * kThreads < args.n; at += gridDim.x) {
    const int length = tile_length(args, at);
    const int* from = args.in + at * kThreads;
    if (How == Copy::stores && threadIdx.x < length) tile[threadIdx.x] = from[threadIdx.x];
    if (How == Copy::words) cuda::memcpy_async(block, tile, from, sizeof(int) * length, barrier);
    if (How == Copy::bulk) {
      cuda::memcpy_async(block, tile, from, cuda::aligned_size_t<16>(sizeof(int) * length),
                         barrier);
    }
    auto token = barrier.arrive();
    if (waits) barrier.wait(std::move(token));
    add_opposite(args, tile, length);
    if (!waits) barrier.wait(std::move(token));
    barrier.arrive_and_wait();
  }
}
template <class... More>
void run_two_blocks(void (*kernel)(Args, More...), const Args& args, cudaStream_t stream,
                    More... more) {
  cudaMemsetAsync(args.total, 0, sizeof(int), stream);
  kernel<<<2, kThreads, 0, stream>>>(args, more...);
}
// right
CASE(barrier) { run_two_blocks(through_a_barrier<Copy::stores>, args, stream, kThreads, true); }
// right
CASE(barrier_with_copies) {
  run_two_blocks(through_a_barrier<Copy::words>, args, stream, kThreads, true);
}
// right
CASE(barrier_with_a_bulk_copy) {
  run_two_blocks(through_a_barrier<Copy::bulk>, args, stream, kThreads, true);
}
// race: on shared memory
CASE(barrier_waited_for_too_late) {
  run_two_blocks(through_a_barrier<Copy::bulk>, args, stream, kThreads, false);
}
// endless: a loop never ends
CASE(barrier_expects_too_many) {
  run_two_blocks(through_a_barrier<Copy::stores>, args, stream, kThreads + 1, true);
}

__global__ void use_barrier_at_once(Args) {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, kThreads);  // named by barrier_not_yet_shared
  barrier.arrive_and_wait();                       // named by barrier_not_yet_shared
}
// race: on shared memory
CASE(barrier_not_yet_shared) { run(use_barrier_at_once, args, stream); }

__global__ void through_a_pipeline(Args args) {
  __shared__ int tiles[2][kThreads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  const int count = (args.n + kThreads - 1) / kThreads;
  for (int used = 0, fetched = 0; used < count; ++used) {
    for (; fetched < min(count, used + 2); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], args.in + fetched * kThreads,
                         sizeof(int) * tile_length(args, fetched), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    if (used % gridDim.x == blockIdx.x)
      add_opposite(args, tiles[used % 2], tile_length(args, used));
    pipeline.consumer_release();
  }
}
// right
CASE(pipeline) { run_two_blocks(through_a_pipeline, args, stream); }

template <int InFlight>
__global__ void through_groups(Args args) {
  __shared__ int tiles[2][kThreads];
  const auto fetch = [&](int tile) {
    const int i = tile * kThreads + threadIdx.x;
    int* to = &tiles[tile % 2][threadIdx.x];
    if (i < args.n) __pipeline_memcpy_async(to, args.in + i, 4);  // named by one_group_too_many
    __pipeline_commit();
  };
  fetch(0);
  for (int tile = 0; tile * kThreads < args.n; ++tile) {
    fetch(tile + 1);
    __pipeline_wait_prior(InFlight);
    __syncthreads();
    if (blockIdx.x == 0) add_opposite(args, tiles[tile % 2], tile_length(args, tile));
    __syncthreads();
  }
}
// right
CASE(groups_of_copies) { run_two_blocks(through_groups<1>, args, stream); }
// race from sm_80: no wait for that copy
CASE(one_group_too_many) { run_two_blocks(through_groups<2>, args, stream); }

__global__ void through_a_group(Args args, bool waits) {
  alignas(16) __shared__ int tile[kThreads];
  const auto block = cg::this_thread_block();
  const int length = tile_length(args, blockIdx.x);
  cg::memcpy_async(block, tile, args.in + blockIdx.x * kThreads, sizeof(int) * length);
  if (waits) {
    cg::wait(block);
  } else {
    block.sync();
  }
  add_opposite(args, tile, length);
}
// right
CASE(group_copy) { run(through_a_group, args, stream, true); }
// race from sm_80: no wait for that copy
CASE(group_copy_with_only_a_barrier) { run(through_a_group, args, stream, false); }

__global__ void in_tiles(Args args, int reach) {
  __shared__ cg::block_tile_memory<kThreads> memory;
  __shared__ int passed[kThreads];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  passed[threadIdx.x] = own_sample(args);  // named by past_a_tile
  tile.sync();
  const int sample = passed[threadIdx.x ^ reach];  // named by past_a_tile
  const int sum = cg::reduce(tile, sample, cg::plus<int>());
  const int scanned = tile.shfl(cg::inclusive_scan(tile, sample), 63);
  if (tile.thread_rank() == 33) atomicAdd(args.total, 2 * sum - scanned);
}
// right
CASE(tiles_of_two_warps) { run(in_tiles, args, stream, 32); }
// race: on shared memory
CASE(past_a_tile) { run(in_tiles, args, stream, 64); }

__global__ void among_the_active(Args args) {
  if (own_sample(args) == 0) return;
  const auto active = cg::coalesced_threads();
  const int sum = cg::reduce(active, own_sample(args), cg::plus<int>());
  bool leads = active.thread_rank() == 0;
#if __CUDA_ARCH__ >= 900
  int is_elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, %1; selp.b32 %0, 1, 0, p; }"
               : "=r"(is_elected)
               : "r"(__activemask()));
  leads = is_elected != 0;
#endif
  if (leads) cuda::atomic_ref<int, cuda::thread_scope_device>(*args.total) += sum;
}
// right
CASE(active_lanes) { run(among_the_active, args, stream); }

template <cuda::memory_order Order>
__global__ void take_turns(Args args, int* turn) {
  const int sum = block_sum(own_sample(args));
  if (threadIdx.x != 0) return;
  cuda::atomic_ref<int, cuda::thread_scope_device> whose(*turn);
  while (whose.load(cuda::memory_order_acquire) != gridDim.x - 1 - blockIdx.x) continue;
  *args.total += sum;  // named by relaxed_flag
  whose.fetch_add(1, Order);
}
// right
CASE(released_flag) { run(take_turns<cuda::memory_order_release>, args, stream, zeros(1, stream)); }
// race: on global memory
CASE(relaxed_flag) { run(take_turns<cuda::memory_order_relaxed>, args, stream, zeros(1, stream)); }

__global__ void across_the_grid(Args args, int* sums, bool waits) {
  const auto grid = cg::this_grid();
  int own = 0;
  for (int i = grid.thread_rank(); i < args.n; i += grid.size()) own += args.in[i];
  sums[grid.thread_rank()] = own;
  if (waits) grid.sync();
  const int other = sums[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  sums[grid.thread_rank()] = other;
  grid.sync();
  if (grid.thread_rank() != 0) return;
  *args.total = 0;
  for (int k = 0; k < grid.size(); ++k) *args.total += sums[k];
}
void cooperate(const Args& args, cudaStream_t stream, int blocks, bool waits) {
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t how{dim3(blocks), dim3(kThreads), 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&how, across_the_grid, args, scratch(blocks * kThreads), waits);
}
int blocks_that_fit() {
  int multiprocessors = 0;
  int each = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, across_the_grid, kThreads, 0);
  return multiprocessors * each;
}
// right
CASE(grid_sync) { cooperate(args, stream, blocks_that_fit(), true); }
// right
CASE(grid_sync_for_a_larger_card) { cooperate(args, stream, 132, true); }
// race: on global memory
CASE(no_grid_sync) { cooperate(args, stream, blocks_that_fit(), false); }
// launch_refused: cooperative launch
CASE(too_large_a_grid) { cooperate(args, stream, blocks_that_fit() + 1, true); }
