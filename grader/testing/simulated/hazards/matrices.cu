#include <cuda_pipeline.h>
#include <mma.h>

#include "lesson.h"

namespace wmma = nvcuda::wmma;

// A block's 128 samples fill eight rows of A, and column 0 of B is all ones. The rest of both is
// padding that nothing writes, so only the top of the product's column 0 is defined.
struct Plan {
  int stride = 16;
  int offset = 0;
  int rows_summed = 8;
  int column_summed = 0;
  int ones = 16;
  int lanes = 32;
  bool waits = true;
  int result_offset = 0;
  int loaded_stride_factor = 1;
};

__global__ void through_fragments(Args args, Plan plan) {
  __shared__ __align__(32) half samples[16 * 24], ones[16 * 16];
  __shared__ __align__(32) float sums[16 * 16 + 8];
  const int own = threadIdx.x;
  half* a = samples + plan.offset;
  a[own / 16 * plan.stride + own % 16] = own_sample(args);  // named by fragment_loaded_too_soon
  if (own < plan.ones) ones[own] = 1;
  if (plan.waits) __syncthreads();
  if (own >= plan.lanes) return;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> product;
  wmma::fill_fragment(product, 0);
  // clang-format off
  wmma::load_matrix_sync(left, a, plan.loaded_stride_factor * plan.stride);  // named by fragment_loaded_too_soon padding_row_summed odd_stride odd_address half_a_warp fragment_past_shared_memory
  // clang-format on
  wmma::load_matrix_sync(right, ones, 16);  // named by padding_column_summed padding_in_the_sums
  wmma::mma_sync(product, left, right, product);
  float* d = sums + plan.result_offset;
  wmma::store_matrix_sync(d, product, 16, wmma::mem_row_major);  // named by odd_result_address
  if (own < plan.rows_summed) atomicAdd(args.total, int(d[own * 16 + plan.column_summed]));
}
// right
CASE(padding_left_out) { run(through_fragments, args, stream, Plan{}); }
// right
CASE(less_alignment_than_documented) {
  run(through_fragments, args, stream, Plan{.stride = 24, .offset = 8, .result_offset = 2});
}
// uninitialised: shared memory that was read before anything wrote it
CASE(padding_row_summed) { run(through_fragments, args, stream, Plan{.rows_summed = 9}); }
// uninitialised: shared memory that was read before anything wrote it
CASE(padding_column_summed) { run(through_fragments, args, stream, Plan{.column_summed = 1}); }
// uninitialised: shared memory that was read before anything wrote it
CASE(padding_in_the_sums) { run(through_fragments, args, stream, Plan{.ones = 15}); }
// race: on shared memory
CASE(fragment_loaded_too_soon) { run(through_fragments, args, stream, Plan{.waits = false}); }
// bad_access: its stride (ldm) is 40 bytes, and must be a multiple of 16
CASE(odd_stride) { run(through_fragments, args, stream, Plan{.stride = 20}); }
// bad_access: its address must be a multiple of 16 bytes, and is 8 past one
CASE(odd_address) { run(through_fragments, args, stream, Plan{.offset = 4}); }
// bad_access: its address must be a multiple of 8 bytes, and is 4 past one
CASE(odd_result_address) { run(through_fragments, args, stream, Plan{.result_offset = 1}); }
// bad_access: out of bounds
CASE(fragment_past_shared_memory) {
  run(through_fragments, args, stream, Plan{.loaded_stride_factor = 8});
}
// divergence: needs all 32 lanes of a warp, and only 16 came
CASE(half_a_warp) { run(through_fragments, args, stream, Plan{.lanes = 16}); }

// Each warp adds a tile of 256 samples. The last tile is not whole.
__global__ void from_global_memory(Args args, const int* samples) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> tile;
  samples += blockIdx.x * 256;
  wmma::load_matrix_sync(tile, samples, 16, wmma::mem_col_major);  // named by last_tile_too_long
  for (const int sample : tile.x) atomicAdd(args.total, sample);
}
void add_tiles(const Args& args, cudaStream_t stream, const int* samples) {
  cudaMemsetAsync(args.total, 0, sizeof(int), stream);
  from_global_memory<<<(args.n + 255) / 256, 32, 0, stream>>>(args, samples);
}
// right
CASE(last_tile_padded) {
  int* padded = zeros(args.n + 256, stream);
  cudaMemcpyAsync(padded, args.in, args.n * sizeof(int), cudaMemcpyDefault, stream);
  add_tiles(args, stream, padded);
}
// bad_access: out of bounds
CASE(last_tile_too_long) { add_tiles(args, stream, args.in); }

enum class Slip { none, no_wait, unwritten_rows, odd_row, global_row, some_lanes, one_place };

// The samples are taken as pairs of 16-bit numbers, of which every second one is 0.
__global__ void through_tiles(Args args, Slip slip) {
  __shared__ __align__(16) int tile[kThreads + 4], copy[kWarps][kThreads];
  const int own = threadIdx.x, lane = own % 32;
  if (own_index() < args.n) {
    __pipeline_memcpy_async(&tile[own], args.in + own_index(), 4);  // named by tile_not_awaited
  } else if (slip != Slip::unwritten_rows) {
    tile[own] = 0;
  }
  __pipeline_commit();
  if (slip != Slip::no_wait) __pipeline_wait_prior(0);
  __syncthreads();
  const int* from = slip == Slip::global_row ? args.in : tile + (slip == Slip::odd_row ? 2 : 0);
  int* to = copy[slip == Slip::one_place ? 0 : own / 32];
  unsigned r[4] = {};
  if (slip != Slip::some_lanes || lane < 8) {
    // clang-format off
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "l"(from + lane * 4) : "memory");  // named by tile_not_awaited unwritten_rows odd_row global_row some_lanes
    // clang-format on
  }
  __syncthreads();
  for (unsigned& each : r)
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(each));
  // clang-format off
  asm volatile("stmatrix.sync.aligned.m8n8.x4.b16 [%0], {%1,%2,%3,%4};"
               :: "l"(to + (lane ^ own / 32) * 4), "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]) : "memory");  // named by one_place
  // clang-format on
  atomicAdd(args.total, to[own ^ own / 32 * 4]);
}
// right
CASE(tiles) { run(through_tiles, args, stream, Slip::none); }
// race: no wait for that copy
CASE(tile_not_awaited) { run(through_tiles, args, stream, Slip::no_wait); }
// uninitialised: shared memory that was read before anything wrote it
CASE(unwritten_rows) { run(through_tiles, args, stream, Slip::unwritten_rows); }
// bad_access: must be a multiple of 16
CASE(odd_row) { run(through_tiles, args, stream, Slip::odd_row); }
// bad_access: not in shared memory
CASE(global_row) { run(through_tiles, args, stream, Slip::global_row); }
// divergence: waits for lanes that are waiting somewhere else
CASE(some_lanes) { run(through_tiles, args, stream, Slip::some_lanes); }
// race: on shared memory
CASE(one_place) { run(through_tiles, args, stream, Slip::one_place); }
