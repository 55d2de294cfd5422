#include <cuda_pipeline.h>

#include "lesson.h"

// A block's 8 warps are 2 high and 4 wide.
constexpr int kTileRows = 128;
constexpr int kTileColumns = 128;
constexpr int kWarpRows = kTileRows / 2;
constexpr int kWarpColumns = kTileColumns / 4;
constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 2;
constexpr int kDepth = 64;

// A row of a tile is 8 pieces of 16 bytes. Piece p of row r is kept in place p ^ (r % 8), so that
// ldmatrix has no bank conflicts.
using Row = uint4[kDepth / 8];
struct Stage {
  Row a[kTileRows];
  Row b[kTileColumns];
};

// Starts to copy kDepth terms of each row. Places past an edge get zeros.
template <int kRows>
__device__ void fetch(Row (&tile)[kRows], const __nv_bfloat16* from, int rows, int terms, int k) {
  const int piece = threadIdx.x % 8;
#pragma unroll
  for (int done = 0; done < kRows; done += kThreads / 8) {
    const int row = done + threadIdx.x / 8;
    uint4* to = &tile[row][piece ^ (threadIdx.x / 8 % 8)];
    if (row < rows && 8 * piece < terms) {
      __pipeline_memcpy_async(to, &from[row * k + 8 * piece], 16);
    } else {
      *to = {};
    }
  }
}

// Loads four matrices of 8 by 8. Each lane names one of their 32 rows, and a piece of it.
__device__ void load_matrices(unsigned (&to)[4], const Row& row, int piece) {
  const unsigned address = __cvta_generic_to_shared(&row[piece ^ (threadIdx.x % 8)]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(address)
               : "memory");
}

// Adds 16 terms to 16 by 8 sums.
__device__ void add_product(float (&sums)[4], const unsigned (&a)[4], const unsigned* b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) multiply(Args args) {
  extern __shared__ Stage stages[];
  const int tile_row = blockIdx.y * kTileRows;
  const int tile_column = blockIdx.x * kTileColumns;
  const int lane = threadIdx.x % 32;
  const int warp_row = threadIdx.x / 32 / 4 * kWarpRows;
  const int warp_column = threadIdx.x / 32 % 4 * kWarpColumns;

  const auto fetch_stage = [&](Stage& stage, int first) {
    const int k = args.k;
    fetch(stage.a, &args.a[tile_row * k + first], args.m - tile_row, k - first, k);
    fetch(stage.b, &args.b[tile_column * k + first], args.n - tile_column, k - first, k);
    __pipeline_commit();
  };

  float sums[kWarpRows / 16][kWarpColumns / 8][4] = {};
  fetch_stage(stages[0], 0);
  for (int first = 0, current = 0; first < args.k; first += kDepth, current ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (first + kDepth < args.k) fetch_stage(stages[current ^ 1], first + kDepth);

    const Row* own_a = &stages[current].a[warp_row + lane % 16];
    const Row* own_b = &stages[current].b[warp_column + lane / 16 * 8 + lane % 8];
#pragma unroll
    for (int piece = 0; piece < kDepth / 8; piece += 2) {
      unsigned of_a[4], of_b[kWarpColumns / 16][4];
      for (int s = 0; s < kWarpColumns / 16; ++s) {
        load_matrices(of_b[s], own_b[16 * s], piece + lane / 8 % 2);
      }
      for (int r = 0; r < kWarpRows / 16; ++r) {
        load_matrices(of_a, own_a[16 * r], piece + lane / 16);
        for (int s = 0; s < kWarpColumns / 8; ++s) {
          add_product(sums[r][s], of_a, &of_b[s / 2][s % 2 * 2]);
        }
      }
    }
  }

  // Of each 16 by 8 sums, a lane has two neighbours in one row, and the two that are 8 rows below.
#pragma unroll
  for (int r = 0; r < kWarpRows / 8; ++r) {
    for (int s = 0; s < kWarpColumns / 8; ++s) {
      const int row = tile_row + warp_row + 8 * r + lane / 4;
      const int column = tile_column + warp_column + 8 * s + lane % 4 * 2;
      if (row >= args.m || column >= args.n) continue;
      const float* pair = &sums[r / 2][s][r % 2 * 2];
      *reinterpret_cast<__nv_bfloat162*>(&args.c[row * args.n + column]) =
          __floats2bfloat162_rn(pair[0], pair[1]);
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, 2 * sizeof(Stage));
  const dim3 blocks((args.n + kTileColumns - 1) / kTileColumns,
                    (args.m + kTileRows - 1) / kTileRows);
  multiply<<<blocks, kThreads, 2 * sizeof(Stage), stream>>>(args);
}
