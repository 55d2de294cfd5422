#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kWarps = 4;
constexpr int kStrips = 2;  // For each warp. A strip is 16 queries, the height of one mma.
constexpr int kSteps = 4;   // For each tile. A step is 16 keys, the depth of one mma.
constexpr int kBlocksPerMultiprocessor = 2;

constexpr int kThreads = 32 * kWarps;
constexpr int kQueriesPerBlock = 16 * kStrips * kWarps;
constexpr int kKeysPerTile = 16 * kSteps;
constexpr float kScaleInBase2 = kScale * 1.44269504f;  // The hardware's exponential is 2^x.
constexpr float kLargestHalf = 65504;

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

// Keys or values in shared memory. A row is 8 chunks of 8 halves. A ninth avoids bank conflicts.
struct Tile {
  uint4 chunks[kKeysPerTile][9];

  // `from` is this thread's chunk of the first 16 rows. Rows from `count` on repeat those rows.
  // Before sm_80, the copy is an ordinary load and store.
  __device__ void start_copy(const uint4* from, unsigned count = kKeysPerTile) {
    static_assert(kThreads == 16 * 8);
#pragma unroll
    for (int row = 0; row < kKeysPerTile; row += 16) {
      __pipeline_memcpy_async(&chunks[row + threadIdx.x / 8][threadIdx.x % 8],
                              from + (row < count ? 8 * row : 0), sizeof(uint4));
    }
  }
};

// One lane's share of a warp's queries, and of their online softmax. `s` counts strips, and `r` is
// 0 for the lane's row in the top part and 1 for its row in the bottom part.
struct Rows {
  using Scores = Sums[kStrips][2];  // Of one step.

  Left query[kStrips][kHeadSize / 16];
  // A weight is 2^(score + shift). Each row's shift is here twice, so that mma can start from it.
  Sums shift[kStrips];
  // The tile whose weights are known, and whose values are not yet added.
  Left weights[kSteps][kStrips];
  float tile_sum[kStrips][2] = {};
  // All tiles before that one. The sums are of this lane's weights only, until the end.
  Sums result[kStrips][kHeadSize / 8] = {};
  float sum[kStrips][2] = {};
  const int lane = threadIdx.x % 32;

  __device__ Rows(const __half* queries, int first, int tokens) {
#pragma unroll
    for (int s = 0; s < kStrips; ++s) {
      for (int r = 0; r < 2; ++r) {
        const int token = min(first + 16 * s + 8 * r + lane / 4, tokens - 1);
        const auto* pairs = reinterpret_cast<const __half2*>(queries + token * kHeadSize);
        for (int n = 0; n < kHeadSize / 8; ++n) {
          const float2 pair = __half22float2(pairs[4 * n + lane % 4]);
          query[s][n / 2][n % 2 * 2 + r] =
              two_halves(pair.x * kScaleInBase2, pair.y * kScaleInBase2);
        }
        shift[s][2 * r] = shift[s][2 * r + 1] = INFINITY;
      }
    }
  }

  // scores = start + query * transpose(keys). Each load from shared memory serves every strip.
  __device__ void score(Scores& scores, const Sums (&start)[kStrips], const Tile& keys,
                        int step) const {
    for (int s = 0; s < kStrips; ++s) {
      for (int i = 0; i < 8; ++i) scores[s][i / 4][i % 4] = start[s][i % 4];
    }
    const uint4* row = &keys.chunks[16 * step + lane / 16 * 8 + lane % 8][lane / 8 % 2];
#pragma unroll
    for (int k = 0; k < kHeadSize / 16; ++k) {
      const uint4 key = load_parts(row + 2 * k);
      for (int s = 0; s < kStrips; ++s) {
        mma(scores[s][0], query[s][k], key.x, key.y);
        mma(scores[s][1], query[s][k], key.z, key.w);
      }
    }
  }

  // Two neighbouring Sums have the layout of one Left, so a score becomes a weight in its own lane.
  __device__ void weigh(const Scores& scores, int step) {
#pragma unroll
    for (int s = 0; s < kStrips; ++s) {
      for (int part = 0; part < 4; ++part) {
        const int r = part % 2;
        const float a = power_of_2(scores[s][part / 2][2 * r]);
        const float b = power_of_2(scores[s][part / 2][2 * r + 1]);
        tile_sum[s][r] = step == 0 && part < 2 ? a + b : tile_sum[s][r] + (a + b);
        weights[step][s][part] = two_halves(a, b);
      }
    }
  }

  // result += weights * values. The first step also adds the whole tile's weights to `sum`.
  __device__ void add_values(const Tile& values, int step) {
    const uint4* row = &values.chunks[16 * step + lane % 16][lane / 16];
#pragma unroll
    for (int n = 0; n < kHeadSize / 8; n += 2) {
      const uint4 value = load_parts_transposed(row + n);
      for (int s = 0; s < kStrips; ++s) {
        mma(result[s][n], weights[step][s], value.x, value.y);
        mma(result[s][n + 1], weights[step][s], value.z, value.w);
      }
    }
    if (step > 0) return;
    for (int s = 0; s < kStrips; ++s) {
      for (int r = 0; r < 2; ++r) sum[s][r] += tile_sum[s][r];
    }
  }

  // Lowers the shifts until no key of the tile has a weight over 1, and corrects the sums to match.
  __device__ void fit_shifts(const Tile& keys) {
    float largest[kStrips][2];
    for (int s = 0; s < kStrips; ++s) {
      for (int r = 0; r < 2; ++r) largest[s][r] = -INFINITY;
    }
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      Scores scores;
      score(scores, {}, keys, step);
      for (int s = 0; s < kStrips; ++s) {
        for (int i = 0; i < 8; ++i) {
          largest[s][i % 4 / 2] = fmaxf(largest[s][i % 4 / 2], scores[s][i / 4][i % 4]);
        }
      }
    }
#pragma unroll
    for (int s = 0; s < kStrips; ++s) {
      for (int r = 0; r < 2; ++r) {
        float of_row = fmaxf(largest[s][r], __shfl_xor_sync(0xffffffff, largest[s][r], 1));
        of_row = fmaxf(of_row, __shfl_xor_sync(0xffffffff, of_row, 2));
        const float correction = power_of_2(fminf(-of_row - shift[s][2 * r], 0));
        for (int c = 0; c < 2; ++c) shift[s][2 * r + c] = fminf(shift[s][2 * r + c], -of_row);
        sum[s][r] *= correction;
        for (Sums& part : result[s]) {
          part[2 * r] *= correction;
          part[2 * r + 1] *= correction;
        }
      }
    }
  }

  // Gives weights to the first `count` keys, whatever their scores, and the weight 0 to the others.
  __device__ __forceinline__ void weigh_safely(const Tile& keys, int count = kKeysPerTile) {
    fit_shifts(keys);
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      Sums start[kStrips];
      for (int s = 0; s < kStrips; ++s) {
        for (int i = 0; i < 4; ++i) start[s][i] = 16 * step < count ? shift[s][i] : -INFINITY;
      }
      Scores scores;
      score(scores, start, keys, step);
      weigh(scores, step);
    }
  }

  // Adds one tile's values, and weighs the next tile's keys. The two are independent, so the tensor
  // cores have work during the exponentials. Any shift gives the same answer if the weights fit in
  // halves, so this tries the old shifts first, and looks for no maximum.
  __device__ __forceinline__ void advance(const Tile& values, const Tile& next_keys) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      Scores scores;
      score(scores, shift, next_keys, step);
      add_values(values, step);
      weigh(scores, step);
    }
    float largest = 0;  // No weight is larger than its sum.
    for (int s = 0; s < kStrips; ++s)
      largest = fmaxf(largest, fmaxf(tile_sum[s][0], tile_sum[s][1]));
    if (__any_sync(0xffffffff, largest > kLargestHalf)) weigh_safely(next_keys);
  }

  __device__ void store(__half* output, int first, int tokens) const {
#pragma unroll
    for (int s = 0; s < kStrips; ++s) {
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
  // A stage has one tile's values and the next tile's keys. The block works on one stage while the
  // other arrives.
  __shared__ Tile key_tiles[2], value_tiles[2];
  const int head = blockIdx.y * tokens * kHeadSize;
  const int first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStrips;
  const uint4* own_keys = reinterpret_cast<const uint4*>(keys + head) + threadIdx.x;
  const uint4* own_values = reinterpret_cast<const uint4*>(values + head) + threadIdx.x;

  // The short tile comes first, so that every tile in the loop is full.
  const int first_count = (tokens - 1) % kKeysPerTile + 1;
  key_tiles[1].start_copy(own_keys, first_count);
  __pipeline_commit();
  value_tiles[0].start_copy(own_values, first_count);
  if (first_count < tokens) key_tiles[0].start_copy(own_keys + 8 * first_count);
  __pipeline_commit();
  Rows rows(queries + head, first_query, tokens);
  __pipeline_wait_prior(1);
  __syncthreads();
  rows.weigh_safely(key_tiles[1], first_count);

  int stage = 0;
  for (int token = first_count; token < tokens; token += kKeysPerTile, stage ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();  // This stage has arrived, and all warps have finished with the other.
    value_tiles[stage ^ 1].start_copy(own_values + 8 * token);
    if (token + kKeysPerTile < tokens) {
      key_tiles[stage ^ 1].start_copy(own_keys + 8 * (token + kKeysPerTile));
    }
    __pipeline_commit();
    rows.advance(value_tiles[stage], key_tiles[stage]);
  }
  __pipeline_wait_prior(0);
  __syncthreads();
#pragma unroll
  for (int step = 0; step < kSteps; ++step) rows.add_values(value_tiles[stage], step);
  rows.store(output + head, first_query, tokens);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.heads == 0) return;
  const dim3 grid((args.tokens + kQueriesPerBlock - 1) / kQueriesPerBlock, args.heads);
  attend<<<grid, kThreads, 0, stream>>>(args.queries, args.keys, args.values, args.output,
                                        args.tokens);
}
