// Larger tiles, more stages and fragments loaded ahead, with lesson 37's instructions.
// expect: too_slow
#include "lesson.h"

// The results of a block, and of each of its warps.
constexpr int kTileRows = 128;
constexpr int kTileColumns = 256;
constexpr int kWarpRows = 64;
constexpr int kWarpColumns = 64;

constexpr int kDepth = 64;  // The terms in a stage.
constexpr int kStages = 3;

constexpr int kStepsInTurn = 4;  // The steps in one turn of the main loop.
constexpr int kBandRows = 2048;  // Tiles are taken column by column, in bands of this height.

constexpr int kWarpsAcross = kTileColumns / kWarpColumns;
constexpr int kThreads = 32 * (kTileRows / kWarpRows) * kWarpsAcross;
constexpr int kStageRows = kTileRows + kTileColumns;  // The rows of A, then those of B.

// Starts a copy of 16 bytes to shared memory, or of zeros.
__device__ void start_copy(unsigned to, const void* from, bool inside) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "r"(inside ? 16 : 0)
               : "memory");
}

// Ends a group of copies.
__device__ void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int kGroupsLeft>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kGroupsLeft) : "memory");
}

// Loads four matrices of 8 by 8. Each lane gives the address of one of their 32 rows.
__device__ void load_matrices(unsigned (&to)[4], unsigned row_address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(row_address)
               : "memory");
}

// Adds 16 terms to 16 by 8 sums.
__device__ void add_product(float (&sums)[4], const unsigned (&a)[4], const unsigned* b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Where a row's piece of 16 bytes lies in a stage. The pieces are reordered within each row, so
// that the same piece of eight neighbouring rows falls in eight different groups of banks.
__device__ unsigned offset_of(unsigned row, unsigned piece) {
  constexpr unsigned kPieces = kDepth / 8;
  return 16 * (row * kPieces + (piece ^ (row % 8 * kPieces / 8)));
}

// A warp's factors for a slice of 16 terms: its fragments of A, then those of B.
constexpr int kFragmentsOfA = kWarpRows / 16;
constexpr int kFragments = kFragmentsOfA + kWarpColumns / 16;
struct Fragments {
  unsigned values[kFragments][4];
};

// A lane's part of its warp's sums. Of each 16 by 8, it has two neighbours in row lane / 4, and the
// two that are 8 rows below.
using Sums = float[kWarpRows / 16][kWarpColumns / 8][4];

// Adds a slice to 8 columns of sums. It goes down and up in turn, so that each product shares a
// factor with the one before.
__device__ void add_products(Sums& sums, const Fragments& fragments, int s) {
  const unsigned* b = &fragments.values[kFragmentsOfA + s / 2][s % 2 * 2];
#pragma unroll
  for (int i = 0; i < kFragmentsOfA; ++i) {
    const int r = s % 2 == 0 ? i : kFragmentsOfA - 1 - i;
    add_product(sums[r][s], fragments.values[r], b);
  }
}

// The row of B for a row of a stage. Of each 16 columns, mma gives lane 0 the sums 0, 1, 8 and 9.
// With the rows of B in this order, those are neighbours in C, and need only one store.
__device__ int row_of_b(int row) {
  return row / 16 * 16 + row % 8 / 2 * 4 + row / 8 % 2 * 2 + row % 2;
}

struct alignas(8) Four {
  __nv_bfloat162 left;
  __nv_bfloat162 right;
};

__device__ void store_sums(const Sums& sums, __nv_bfloat16* c, int m, int n, int first_row,
                           int first_column) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int r = 0; r < kWarpRows / 8; ++r) {
#pragma unroll
    for (int s = 0; s < kWarpColumns / 16; ++s) {
      const int row = first_row + 8 * r + lane / 4;
      const int column = first_column + 16 * s + lane % 4 * 4;
      const float* left = &sums[r / 2][2 * s][r % 2 * 2];
      const float* right = &sums[r / 2][2 * s + 1][r % 2 * 2];
      if (row < m && column < n) {
        *reinterpret_cast<Four*>(&c[row * n + column]) = {
            __floats2bfloat162_rn(left[0], left[1]), __floats2bfloat162_rn(right[0], right[1])};
      }
    }
  }
}

// The first column and row of this block's tile. Blocks that run together get tiles that are close
// together, and so share their rows of A and B in L2.
__device__ int2 own_corner() {
  constexpr int kBand = kBandRows / kTileRows;
  const int top = blockIdx.y / kBand * kBand;
  const int height = min(kBand, gridDim.y - top);
  const int within = (blockIdx.y - top) * gridDim.x + blockIdx.x;
  return {within / height * kTileColumns, (top + within % height) * kTileRows};
}

__global__ void __launch_bounds__(kThreads, 1)
    multiply(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, int m, int n,
             int k) {
  constexpr int kRowBytes = kDepth * sizeof(__nv_bfloat16);
  constexpr int kStageBytes = kStageRows * kRowBytes;
  constexpr int kSlices = kDepth / 16;
  constexpr int kRowsPerCopy = kThreads / (kDepth / 8);
  constexpr int kCopies = kStageRows / kRowsPerCopy;
  constexpr int kCopiesOfA = kTileRows / kRowsPerCopy;
  // Copies start in pairs, this many fragments apart, in all of a step's slices but the last.
  constexpr int kPairDistance = (kSlices - 1) * kFragments / (kCopies / 2);
  static_assert(kFragments == kWarpColumns / 8, "one fragment is loaded for each 8 columns");

  extern __shared__ __align__(128) char shared[];
  const unsigned stages = __cvta_generic_to_shared(shared);
  const int2 corner = own_corner();

  // What this thread copies. Past an edge it takes the last row, for sums that are never stored.
  const int copy_row = threadIdx.x / (kDepth / 8);
  const int copy_piece = threadIdx.x % (kDepth / 8);
  const __nv_bfloat16* sources[kCopies];  // They point to the terms from `first` on.
#pragma unroll
  for (int j = 0; j < kCopies; ++j) {
    const int row = j * kRowsPerCopy;
    sources[j] = j < kCopiesOfA
                     ? &a[k * min(corner.y + row + copy_row, m - 1)]
                     : &b[k * min(corner.x + row - kTileRows + row_of_b(copy_row), n - 1)];
    sources[j] += 8 * copy_piece;
  }
  const auto copy = [&](unsigned stage, int first, int steps_ahead, int j) {
    start_copy(stage + offset_of(copy_row, copy_piece) + j * kRowsPerCopy * kRowBytes,
               sources[j] + steps_ahead * kDepth,
               first + steps_ahead * kDepth < k - 8 * copy_piece);
  };

  // What this warp computes. The two orders of the four matrices are those that mma expects.
  const unsigned lane = threadIdx.x % 32;
  const int warp_row = threadIdx.x / 32 / kWarpsAcross * kWarpRows;
  const int warp_column = threadIdx.x / 32 % kWarpsAcross * kWarpColumns;
  const unsigned own_a = offset_of(warp_row + lane % 16, lane / 16);
  const unsigned own_b =
      offset_of(kTileRows + warp_column + lane / 16 * 8 + lane % 8, lane / 8 % 2);
  const auto load_fragment = [&](Fragments& to, unsigned stage, int slice, int f) {
    const unsigned own = f < kFragmentsOfA ? own_a : own_b;
    const int row = 16 * (f < kFragmentsOfA ? f : f - kFragmentsOfA);
    load_matrices(to.values[f], stage + (own ^ (32 * slice)) + row * kRowBytes);
  };

#pragma unroll
  for (int step = 0; step < kStages - 1; ++step) {
#pragma unroll
    for (int j = 0; j < kCopies; ++j) copy(stages + step * kStageBytes, 0, step, j);
    commit_copies();
  }
  wait_for_copies<kStages - 2>();
  __syncthreads();

  const unsigned last_stage = stages + (kStages - 1) * kStageBytes;
  unsigned reading = stages;
  unsigned filling = last_stage;
  Fragments fragments;
#pragma unroll
  for (int f = 0; f < kFragments; ++f) load_fragment(fragments, reading, 0, f);

  Sums sums = {};
#pragma unroll 1
  for (int first = 0; first < k; first += kStepsInTurn * kDepth) {
#pragma unroll
    for (int i = 0; i < kStepsInTurn * kSlices; ++i) {
      const int step = i / kSlices;
      const int slice = i % kSlices;
      if (slice == kSlices - 1) {
        // The last slice is already in registers, so its stage is free after this barrier.
        commit_copies();
        wait_for_copies<kStages - 2>();
        __syncthreads();
        filling = reading;
        reading = reading == last_stage ? stages : reading + kStageBytes;
      }

      // The next slice's loads, and a later step's copies, are spread among this slice's products.
      Fragments next;
#pragma unroll
      for (int s = 0; s < kFragments; ++s) {
        load_fragment(next, reading, (slice + 1) % kSlices, s);
#pragma unroll
        for (int j = 0; j < kCopies; ++j) {
          if (j / 2 * kPairDistance + 1 == slice * kFragments + s) {
            copy(filling, first, step + kStages - 1, j);
          }
        }
        add_products(sums, fragments, s);
      }
      fragments = next;
    }
    // Written in C++, this makes the compiler keep both the old and the new pointers.
#pragma unroll
    for (auto& source : sources) {
      asm("add.u64 %0, %0, %1;" : "+l"(source) : "n"(kStepsInTurn * kRowBytes));
    }
  }
  wait_for_copies<0>();
  store_sums(sums, c, m, n, corner.y + warp_row, corner.x + warp_column);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  constexpr int kBytes = kStages * kStageRows * kDepth * sizeof(__nv_bfloat16);
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  const dim3 blocks((args.n + kTileColumns - 1) / kTileColumns,
                    (args.m + kTileRows - 1) / kTileRows);
  multiply<<<blocks, kThreads, kBytes, stream>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
