#include <cuda.h>
#include <cudaTypedefs.h>

#include <stdexcept>

#include "lesson.h"

constexpr int kTileRows = 128;
constexpr int kTileColumns = 256;
constexpr int kDepth = 64;
constexpr int kStages = 4;
constexpr int kResultBoxes = 2;  // For each warp.
constexpr int kBandRows = 2048;  // Tiles are taken column by column, in bands of this height.

// Two warpgroups multiply, 64 rows each. A third makes the copies, and gives them its registers.
constexpr int kConsumerWarps = kTileRows / 16;
constexpr int kThreads = 32 * (kConsumerWarps + 4);
constexpr int kConsumerRegisters = 232;
constexpr int kProducerRegisters = 40;

// A row of a tile is 128 bytes. The swizzle repeats every 8 rows, so tiles are aligned to 1024.
using Row = __nv_bfloat16[kDepth];
struct alignas(1024) Stage {
  Row a[kTileRows];
  Row b[kTileColumns];
};

using Barrier = unsigned long long;

struct Shared {
  Stage stages[kStages];
  Row results[kConsumerWarps][kResultBoxes][16];
  Barrier full[kStages];   // A phase ends when the stage's copies have arrived,
  Barrier empty[kStages];  // and here when every warp has finished reading it.
};

__device__ unsigned address_of(const void* shared) { return __cvta_generic_to_shared(shared); }

__device__ void initialise(Barrier& barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_of(&barrier)), "r"(arrivals)
               : "memory");
}

// Whether the barrier's phase of this parity is over. For a new barrier, parity 1 is over.
__device__ bool is_over(Barrier& barrier, unsigned parity) {
  unsigned over;
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
      "selp.u32 %0, 1, 0, p; }"
      : "=r"(over)
      : "r"(address_of(&barrier)), "r"(parity)
      : "memory");
  return over;
}

// After a wrong count or parity, the phase may never end. The kernel then fails in a few seconds.
__device__ void wait(Barrier& barrier, unsigned parity) {
  constexpr long long kMostCycles = 1ll << 32;
  if (is_over(barrier, parity)) return;
  const long long start = clock64();
  while (!is_over(barrier, parity)) {
    if (clock64() - start > kMostCycles) __trap();
  }
}

// Arrives, and makes the phase also wait for copies of this many bytes.
__device__ void expect_bytes(Barrier& barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(&barrier)),
               "r"(bytes)
               : "memory");
}

__device__ void arrive(Barrier& barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address_of(&barrier)) : "memory");
}

// Starts to copy a box of a matrix. Places past an edge get zeros, and count as bytes copied.
__device__ void load_box(Row* to, const CUtensorMap& map, int column, int row, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(address_of(to)),
      "l"(&map), "r"(column), "r"(row), "r"(address_of(&barrier))
      : "memory");
}

// Starts to copy a box to a matrix, as a group of its own. Places past an edge are left out.
__device__ void store_box(const CUtensorMap& map, int column, int row, const Row* from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.tile.bulk_group [%0, {%1, %2}], [%3]; "
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(column), "r"(row), "r"(address_of(from))
      : "memory");
}

// Waits until all of this thread's stores but the newest kLeft have read their boxes.
template <int kLeft>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kLeft) : "memory");
}

// Tells wgmma where a tile is, and how it is laid out. Addresses count in units of 16 bytes.
__device__ unsigned long long descriptor_of(const Row* tile) {
  constexpr unsigned long long kLeadingOffset = 1;  // Not used with this layout.
  constexpr unsigned long long kEightRows = 8 * sizeof(Row) / 16;
  constexpr unsigned long long kSwizzle128 = 1;
  return (address_of(tile) & 0x3ffff) / 16 | kLeadingOffset << 16 | kEightRows << 32 |
         kSwizzle128 << 62;
}

// A thread's part of its warpgroup's 64 by 256 sums. A warp has 16 rows. Of each 8 columns, a lane
// has two neighbours in row lane / 4, and then the two that are 8 rows below.
using Sums = float[128];

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

// Starts to add 16 terms to the sums. Unless `keep` is set, the sums start from zero.
__device__ void start_product(Sums& sums, unsigned long long a, unsigned long long b, bool keep) {
  asm volatile(
      "{ .reg .pred keep; setp.ne.b32 keep, %130, 0; "
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, "
      "%15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, "
      "%30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, "
      "%45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, "
      "%60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, "
      "%75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, "
      "%90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104, "
      "%105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, "
      "%120, %121, %122, %123, %124, %125, %126, %127}, "
      "%128, %129, keep, 1, 1, 0, 0; }"  // Neither factor is negated or transposed.
      : SUMS_64(0), SUMS_64(64)
      : "l"(a), "l"(b), "r"(int{keep})
      : "memory");
}

// Starts the products of one stage, as one group.
__device__ void start_products(Sums& sums, const Row* a, const Row* b, bool keep) {
  asm volatile("wgmma.fence.sync.aligned;" : SUMS_64(0), SUMS_64(64)::"memory");
#pragma unroll
  for (int i = 0; i < kDepth / 16; ++i) {
    start_product(sums, descriptor_of(a) + 2 * i, descriptor_of(b) + 2 * i, keep || i > 0);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Naming the sums keeps the compiler from reading them before this wait.
__device__ void wait_for_all_products(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64(0), SUMS_64(64)::"memory");
}

__device__ void wait_for_older_products() {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

// A lane's finished sums, as pairs of bfloat16. They are stored in parts of 64 columns.
using Results = unsigned[64];
constexpr int kParts = kTileColumns / 64;

__device__ void round_sums(Results& results, const Sums& sums) {
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    asm volatile("cvt.rn.bf16x2.f32 %0, %1, %2;"
                 : "=r"(results[i])
                 : "f"(sums[2 * i + 1]), "f"(sums[2 * i]));
  }
}

// Stores four matrices of 8 by 8. Each lane gives one row's address.
__device__ void store_matrices(void* row, const unsigned* pairs) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address_of(row)),
      "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
      : "memory");
}

// Stores a part of a warp's 16 rows through shared memory, swizzled as the map expects.
__device__ void store_part(const Results& results, int part, Row (&boxes)[kResultBoxes][16],
                           const CUtensorMap& c, int2 corner) {
  const int lane = threadIdx.x % 32;
  Row* box = boxes[part % kResultBoxes];
  if (lane == 0) wait_for_stores<kResultBoxes - 1>();
  __syncwarp();
#pragma unroll
  for (int piece = 0; piece < 8; piece += 2) {
    const int place = (piece + lane / 16) ^ (lane % 8);
    store_matrices(&box[lane % 16][8 * place], &results[16 * part + 2 * piece]);
  }
  // Makes the ordinary stores visible to the copy engine.
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncwarp();
  if (lane == 0) store_box(c, corner.x + 64 * part, corner.y, box);
}

// The tiles, in an order that keeps those of one moment close together. They then share
// their rows of A and B in L2.
struct Tiles {
  int down;
  int across;
  int steps;  // For each tile.

  __host__ __device__ int count() const { return down * across; }

  // The first column and row of a tile.
  __device__ int2 corner(int tile) const {
    constexpr int kBand = kBandRows / kTileRows;
    const int top = tile / (kBand * across) * kBand;
    const int height = min(kBand, down - top);
    const int within = tile - top * across;
    return {within / height * kTileColumns, (top + within % height) * kTileRows};
  }
};

// Both sides count their turns through all their tiles. A turn gives the stage and the phase.
__device__ void produce(Shared& shared, const CUtensorMap& a, const CUtensorMap& b, Tiles tiles) {
  unsigned turn = 0;
  for (int tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    const int2 corner = tiles.corner(tile);
    for (int step = 0; step < tiles.steps; ++step, ++turn) {
      const unsigned s = turn % kStages;
      wait(shared.empty[s], 1 - turn / kStages % 2);
      expect_bytes(shared.full[s], sizeof(Stage));
      load_box(shared.stages[s].a, a, step * kDepth, corner.y, shared.full[s]);
      load_box(shared.stages[s].b, b, step * kDepth, corner.x, shared.full[s]);
    }
  }
}

__device__ void consume(Shared& shared, const CUtensorMap& c, Tiles tiles, int warp) {
  const int lane = threadIdx.x % 32;
  const auto release = [&](unsigned turn) {
    if (lane == 0) arrive(shared.empty[turn % kStages]);
  };
  Sums sums = {};
  // The results of the tile before, and where they belong. They are stored during this one.
  Results results = {};
  int2 corner = {};
  unsigned turn = 0;
  for (int tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    const bool has_results = turn > 0;
    int step = 0;
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
#pragma unroll 1
      for (; step < tiles.steps * (part + 1) / kParts; ++step, ++turn) {
        const Stage& stage = shared.stages[turn % kStages];
        wait(shared.full[turn % kStages], turn / kStages % 2);
        start_products(sums, &stage.a[warp / 4 * 64], stage.b, step > 0);
        wait_for_older_products();
        if (step > 0) release(turn - 1);
      }
      if (has_results) store_part(results, part, shared.results[warp], c, corner);
    }
    corner = tiles.corner(tile);
    corner.y += 16 * warp;
    wait_for_all_products(sums);
    release(turn - 1);
    round_sums(results, sums);
  }
#pragma unroll
  for (int part = 0; part < kParts; ++part)
    store_part(results, part, shared.results[warp], c, corner);
  if (lane == 0) wait_for_stores<0>();  // Shared memory must last until they have read it.
}

__global__ void __launch_bounds__(kThreads, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
             const __grid_constant__ CUtensorMap c, Tiles tiles) {
  extern __shared__ Shared all_shared[];
  Shared& shared = all_shared[0];
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) {
      initialise(shared.full[s], 1);
      initialise(shared.empty[s], kConsumerWarps);
    }
    // Makes the new barriers visible to the copy engine.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();

  // The shuffle tells the compiler that all lanes of a warp take the same branch.
  const int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
  if (warp < kConsumerWarps) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kConsumerRegisters));
    consume(shared, c, tiles, warp);
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kProducerRegisters));
    if (threadIdx.x == 32 * kConsumerWarps) produce(shared, a, b, tiles);
  }
}

// Only the runtime is linked, so it is asked for the driver's function.
PFN_cuTensorMapEncodeTiled_v12000 find_encoder() {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
  return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
}

// Describes a matrix, and boxes of it that are one Row wide.
CUtensorMap map_of(const __nv_bfloat16* matrix, unsigned rows, unsigned columns,
                   unsigned box_rows) {
  static const auto encode = find_encoder();
  const cuuint64_t sizes[] = {columns, rows};
  const cuuint64_t row_bytes = columns * sizeof *matrix;
  const cuuint32_t box[] = {kDepth, box_rows};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  const CUresult result =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<__nv_bfloat16*>(matrix), sizes,
             &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) throw std::runtime_error("cuTensorMapEncodeTiled refused a matrix");
  return map;
}

int divide_up(int count, int each) { return (count + each - 1) / each; }

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  int room = 1;
  cudaDeviceGetAttribute(&room, cudaDevAttrMultiProcessorCount, 0);

  // The fewest blocks that need no more rounds than a full card would.
  const Tiles tiles = {divide_up(args.m, kTileRows), divide_up(args.n, kTileColumns),
                       divide_up(args.k, kDepth)};
  const int blocks = divide_up(tiles.count(), divide_up(tiles.count(), room));
  multiply<<<blocks, kThreads, sizeof(Shared), stream>>>(
      map_of(args.a, args.m, args.k, kTileRows), map_of(args.b, args.n, args.k, kTileColumns),
      map_of(args.c, args.m, args.n, 16), tiles);
}
