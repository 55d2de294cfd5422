// A warp has 32 queries, which halves its loads from shared memory for each product. The next tiles
// are copied while it computes.
// expect: passed
#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kWarps = 4;
constexpr int kStripsPerWarp = 2;  // A strip is 16 queries, the height of one mma.
constexpr int kKeysPerTile = 64;
constexpr int kBlocksPerMultiprocessor = 2;

constexpr int kThreads = 32 * kWarps;
constexpr int kQueriesPerBlock = 16 * kStripsPerWarp * kWarps;
constexpr float kScaleInBase2 = kScale * 1.44269504f;  // The hardware's exponential is 2^x.

// In every operand of mma, lane l has two neighbouring columns, from 2 * (l % 4), of row l / 4 of
// each 8 by 8 part. So four lanes share a row, and each lane works on two rows of a strip.
using Left = unsigned[4];  // 16 by 16 halves: top left, bottom left, top right, bottom right.
using Sums = float[4];     // 16 by 8 floats: two of the top part, then two of the bottom part.

// sums += left * right, where `right` is 16 by 8 and is given as its top and bottom parts.
__device__ void mma(Sums& sums, const Left& left, unsigned top, unsigned bottom) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(top), "r"(bottom));
#else
  // Turing's instruction is half as deep.
  for (int k = 0; k < 2; ++k) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[2 * k]), "r"(left[2 * k + 1]), "r"(k == 0 ? top : bottom));
  }
#endif
}

// Loads four 8 by 8 parts. Lanes 0 to 7 give the rows of the first, 8 to 15 of the second, and so
// on.
__device__ uint4 load_parts(const uint4* row) {
  uint4 parts;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts.x), "=r"(parts.y), "=r"(parts.z), "=r"(parts.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return parts;
}

__device__ uint4 load_parts_transposed(const uint4* row) {
  uint4 parts;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(parts.x), "=r"(parts.y), "=r"(parts.z), "=r"(parts.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return parts;
}

// exp2f() adds instructions for results so small that no weight needs them.
__device__ float power_of_2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ unsigned two_halves(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return reinterpret_cast<const unsigned&>(pair);
}

// Keys or values in shared memory. A row is 8 chunks of 8 halves. Each of 8 neighbouring rows has
// its chunks in a different order, so a column of chunks has no bank conflicts.
struct Tile {
  uint4 chunks[kKeysPerTile][8];

  __device__ uint4* at(int row, int chunk) { return &chunks[row][chunk ^ (row & 7)]; }

  // Rows past the end repeat the last token. Before sm_80, the copy is an ordinary load and store.
  __device__ void start_copy(const __half* from, int first, int tokens) {
#pragma unroll
    for (int step = 0; step < kKeysPerTile; step += kThreads / 8) {
      const int row = step + threadIdx.x / 8, chunk = threadIdx.x % 8;
      const unsigned source = 8 * min(first + row, tokens - 1) + chunk;
      __pipeline_memcpy_async(at(row, chunk), reinterpret_cast<const uint4*>(from) + source,
                              sizeof(uint4));
    }
  }
};

// One lane's share of a warp's queries, and of their online softmax. `s` counts strips, and `r` is
// 0 for the lane's row in the top part and 1 for its row in the bottom part.
struct Rows {
  using Scores = Sums[kStripsPerWarp][kKeysPerTile / 8];

  Left query[kStripsPerWarp][kHeadSize / 16];
  Sums result[kStripsPerWarp][kHeadSize / 8] = {};
  float sum[kStripsPerWarp][2] = {};  // Of this lane's weights only, until the end.
  float offset[kStripsPerWarp][2];    // A weight is 2^(scaled score - offset).
  const int lane = threadIdx.x % 32;

  __device__ Rows(const __half* queries, int first, int tokens) {
#pragma unroll
    for (int s = 0; s < kStripsPerWarp; ++s) {
      for (int r = 0; r < 2; ++r) {
        const int token = min(first + 16 * s + 8 * r + lane / 4, tokens - 1);
        const auto* pairs =
            reinterpret_cast<const unsigned*>(queries + token * kHeadSize) + lane % 4;
        for (int n = 0; n < kHeadSize / 8; ++n) query[s][n / 2][n % 2 * 2 + r] = pairs[4 * n];
        offset[s][r] = -INFINITY;
      }
    }
  }

  // scores += query * transpose(keys). Each load from shared memory serves every strip.
  __device__ void add_scores(Scores& scores, Tile& keys) const {
#pragma unroll
    for (int k = 0; k < kHeadSize / 16; ++k) {
#pragma unroll
      for (int n = 0; n < kKeysPerTile / 8; n += 2) {
        const uint4 key =
            load_parts(keys.at(8 * n + lane / 16 * 8 + lane % 8, 2 * k + lane / 8 % 2));
        for (int s = 0; s < kStripsPerWarp; ++s) {
          mma(scores[s][n], query[s][k], key.x, key.y);
          mma(scores[s][n + 1], query[s][k], key.z, key.w);
        }
      }
    }
  }

  // Raises each offset to its row's maximum so far, and corrects the sums to match.
  __device__ void raise_offsets(const Scores& scores) {
#pragma unroll
    for (int s = 0; s < kStripsPerWarp; ++s) {
      for (int r = 0; r < 2; ++r) {
        float own = -INFINITY;
        for (const Sums& part : scores[s]) own = fmaxf(own, fmaxf(part[2 * r], part[2 * r + 1]));
        float raised = fmaxf(offset[s][r], own * kScaleInBase2);
        raised = fmaxf(raised, __shfl_xor_sync(0xffffffff, raised, 1));
        raised = fmaxf(raised, __shfl_xor_sync(0xffffffff, raised, 2));
        const float correction = power_of_2(offset[s][r] - raised);
        offset[s][r] = raised;
        sum[s][r] *= correction;
        for (Sums& part : result[s]) {
          part[2 * r] *= correction;
          part[2 * r + 1] *= correction;
        }
      }
    }
  }

  // result += weights * values. Two neighbouring Sums have the layout of one Left, so a score
  // becomes a weight in the lane that holds it. Going 16 keys at a time lets the exponentials of
  // one step overlap the products of the step before.
  __device__ void add_values(const Scores& scores, Tile& values) {
#pragma unroll
    for (int k = 0; k < kKeysPerTile / 16; ++k) {
      Left weights[kStripsPerWarp];
#pragma unroll
      for (int s = 0; s < kStripsPerWarp; ++s) {
        for (int part = 0; part < 4; ++part) {
          const int n = 2 * k + part / 2, r = part % 2;
          const float a = power_of_2(scores[s][n][2 * r] * kScaleInBase2 - offset[s][r]);
          const float b = power_of_2(scores[s][n][2 * r + 1] * kScaleInBase2 - offset[s][r]);
          sum[s][r] += a + b;
          weights[s][part] = two_halves(a, b);
        }
      }
#pragma unroll
      for (int n = 0; n < kHeadSize / 8; n += 2) {
        const uint4 value = load_parts_transposed(values.at(16 * k + lane % 16, n + lane / 16));
        for (int s = 0; s < kStripsPerWarp; ++s) {
          mma(result[s][n], weights[s], value.x, value.y);
          mma(result[s][n + 1], weights[s], value.z, value.w);
        }
      }
    }
  }

  // Takes in the first `count` keys and values of a tile. The other scores start at -INFINITY and
  // stay there, which gives them the weight 0.
  __device__ __forceinline__ void add_tile(Tile& keys, Tile& values, int count) {
    Scores scores;
#pragma unroll
    for (int s = 0; s < kStripsPerWarp; ++s) {
      for (int n = 0; n < kKeysPerTile / 8; ++n) {
        for (float& score : scores[s][n]) score = 8 * n < count ? 0 : -INFINITY;
      }
    }
    add_scores(scores, keys);
    raise_offsets(scores);
    add_values(scores, values);
  }

  __device__ void store(__half* output, int first, int tokens) const {
#pragma unroll
    for (int s = 0; s < kStripsPerWarp; ++s) {
      for (int r = 0; r < 2; ++r) {
        float total = sum[s][r] + __shfl_xor_sync(0xffffffff, sum[s][r], 1);
        total += __shfl_xor_sync(0xffffffff, total, 2);
        const float scale = __fdividef(1, total);
        const int token = first + 16 * s + 8 * r + lane / 4;
        if (token >= tokens) continue;
        auto* pairs = reinterpret_cast<unsigned*>(output + token * kHeadSize) + lane % 4;
        for (int n = 0; n < kHeadSize / 8; ++n) {
          pairs[4 * n] = two_halves(result[s][n][2 * r] * scale, result[s][n][2 * r + 1] * scale);
        }
      }
    }
  }
};

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    attend(const __half* __restrict__ queries, const __half* __restrict__ keys,
           const __half* __restrict__ values, __half* __restrict__ output, int tokens) {
  // The block works on one stage while the next tiles arrive in the other.
  __shared__ Tile key_tiles[2], value_tiles[2];
  const int head = blockIdx.y * tokens * kHeadSize;
  const int first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStripsPerWarp;
  const auto start_copies = [&](int stage, int first_key) {
    key_tiles[stage].start_copy(keys + head, first_key, tokens);
    value_tiles[stage].start_copy(values + head, first_key, tokens);
    __pipeline_commit();
  };

  start_copies(0, 0);
  Rows rows(queries + head, first_query, tokens);

  // The last tile, which may be short, is outside the loop. So the loop has no tests for the end.
  int stage = 0, first_key = 0;
  for (; first_key + kKeysPerTile < tokens; first_key += kKeysPerTile, stage ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();  // This stage has arrived, and all warps have finished with the other.
    start_copies(stage ^ 1, first_key + kKeysPerTile);
    rows.add_tile(key_tiles[stage], value_tiles[stage], kKeysPerTile);
  }
  __pipeline_wait_prior(0);
  __syncthreads();
  rows.add_tile(key_tiles[stage], value_tiles[stage], tokens - first_key);

  rows.store(output + head, first_query, tokens);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.heads == 0) return;
  const dim3 grid((args.tokens + kQueriesPerBlock - 1) / kQueriesPerBlock, args.heads);
  attend<<<grid, kThreads, 0, stream>>>(args.queries, args.keys, args.values, args.output,
                                        args.tokens);
}
