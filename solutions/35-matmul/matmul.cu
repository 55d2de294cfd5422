#include "lesson.h"

// A block computes kTile by kTile results, and takes kDepth terms of each sum in one step.
constexpr int kTile = 128;
constexpr int kDepth = 8;
constexpr int kThreadRows = 16;
constexpr int kThreadColumns = 8;
constexpr int kBlocksPerMultiprocessor = 2;

// A warp's lanes are 4 high and 8 wide. Each lane has squares of 4 by 4 results, this far apart.
constexpr int kRowGap = 4 * 4;
constexpr int kColumnGap = 8 * 4;
constexpr int kWarpRows = 4 * kThreadRows;
constexpr int kWarpColumns = 8 * kThreadColumns;
constexpr int kThreads = kTile * kTile / (kThreadRows * kThreadColumns);

// In each step, a thread copies this many float4 of A, and as many of B.
constexpr int kCopies = kTile * kDepth / 4 / kThreads;
constexpr int kRowsPerCopyOfA = kThreads / (kDepth / 4);
constexpr int kRowsPerCopyOfB = kThreads / (kTile / 4);

// A step's tiles in shared memory: kDepth lines of A, then as many of B. A is transposed, so that
// one load gives a thread four rows. The padding avoids bank conflicts while transposing.
constexpr int kPitch = kTile + 4;
constexpr int kStartOfB = kDepth * kPitch;
constexpr int kBuffer = 2 * kDepth * kPitch;

// A thread's factors for one term of each of its sums.
struct Factors {
  float a[kThreadRows];
  float b[kThreadColumns];
};

__device__ float4 load4(const float* from) { return *reinterpret_cast<const float4*>(from); }

__device__ void unpack(float* to, float4 four) {
  to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}

__device__ Factors load_factors(const float* a, const float* b, int i) {
  Factors factors;
#pragma unroll
  for (int r = 0; r < kThreadRows / 4; ++r) {
    unpack(&factors.a[4 * r], load4(&a[i * kPitch + r * kRowGap]));
  }
#pragma unroll
  for (int s = 0; s < kThreadColumns / 4; ++s) {
    unpack(&factors.b[4 * s], load4(&b[i * kPitch + s * kColumnGap]));
  }
  return factors;
}

// Every second column runs backwards, so each multiply-add shares a factor with the one before it.
// The hardware then need not read that register again.
__device__ void add_products(float (&sums)[kThreadRows][kThreadColumns], const Factors& factors) {
#pragma unroll
  for (int s = 0; s < kThreadColumns; ++s) {
#pragma unroll
    for (int j = 0; j < kThreadRows; ++j) {
      const int r = s % 2 == 0 ? j : kThreadRows - 1 - j;
      sums[r][s] += factors.a[r] * factors.b[s];
    }
  }
}

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m,
             int n, int k) {
  __shared__ __align__(16) float buffers[2 * kBuffer];
  const int tile_row = blockIdx.y * kTile;
  const int tile_column = blockIdx.x * kTile;

  // What this thread copies.
  const int a_row = threadIdx.x / (kDepth / 4);
  const int a_term = threadIdx.x % (kDepth / 4) * 4;
  const int b_term = threadIdx.x / (kTile / 4);
  const int b_column = threadIdx.x % (kTile / 4) * 4;

  // The main loop checks no bounds. Past an edge it reads the last row or columns again, for sums
  // that are never stored. If one step must be short it is the first, which starts before term 0.
  const int steps = (k + kDepth - 1) / kDepth;
  const int first_term = k - steps * kDepth;
  const float* from_a[kCopies];
  const float* from_b[kCopies];
  float4 next_a[kCopies];
  float4 next_b[kCopies];
#pragma unroll
  for (int j = 0; j < kCopies; ++j) {
    const int term_of_a = first_term + a_term;
    const int term_of_b = first_term + b_term + j * kRowsPerCopyOfB;
    from_a[j] = a + (min(tile_row + a_row + j * kRowsPerCopyOfA, m - 1) * k + term_of_a);
    from_b[j] = b + (term_of_b * n + min(tile_column + b_column, n - 4));
    next_a[j] = term_of_a >= 0 ? load4(from_a[j]) : float4{};
    next_b[j] = term_of_b >= 0 ? load4(from_b[j]) : float4{};
  }

  float* to_a = &buffers[a_term * kPitch + a_row];
  float* to_b = &buffers[kStartOfB + b_term * kPitch + b_column];
  const auto store_next = [&] {
#pragma unroll
    for (int j = 0; j < kCopies; ++j) {
      to_a[j * kRowsPerCopyOfA] = next_a[j].x;
      to_a[j * kRowsPerCopyOfA + kPitch] = next_a[j].y;
      to_a[j * kRowsPerCopyOfA + 2 * kPitch] = next_a[j].z;
      to_a[j * kRowsPerCopyOfA + 3 * kPitch] = next_a[j].w;
      *reinterpret_cast<float4*>(&to_b[j * kRowsPerCopyOfB * kPitch]) = next_b[j];
    }
  };
  const auto load_next = [&] {
#pragma unroll
    for (int j = 0; j < kCopies; ++j) {
      next_a[j] = load4(from_a[j] += kDepth);
      next_b[j] = load4(from_b[j] += kDepth * n);
    }
  };
  store_next();
  if (steps > 1) load_next();
  __syncthreads();

  // What this thread computes. Four neighbouring lanes form a square, and so share their loads.
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int row = warp / (kTile / kWarpColumns) * kWarpRows + (lane / 16 * 2 + lane % 2) * 4;
  const int column = warp % (kTile / kWarpColumns) * kWarpColumns + lane / 2 % 8 * 4;
  const float* own_a = &buffers[row];
  const float* own_b = &buffers[kStartOfB + column];

  float sums[kThreadRows][kThreadColumns] = {};
  Factors factors = load_factors(own_a, own_b, 0);
  int to_other_buffer = kBuffer;
  for (int steps_left = steps; steps_left > 0; --steps_left) {
#pragma unroll
    for (int i = 1; i < kDepth; ++i) {
      const Factors next = load_factors(own_a, own_b, i);
      add_products(sums, factors);
      factors = next;
    }
    // One barrier is enough: nobody has read the other buffer since the last one.
    own_a += to_other_buffer, own_b += to_other_buffer;
    to_a += to_other_buffer, to_b += to_other_buffer;
    to_other_buffer = -to_other_buffer;
    store_next();
    if (steps_left > 2) load_next();  // These loads have the whole next step to arrive.
    __syncthreads();
    const Factors next = load_factors(own_a, own_b, 0);
    add_products(sums, factors);
    factors = next;
  }

  // A wide store needs four neighbouring registers. Adding zero copies the sums there, which leaves
  // the compiler free to keep each sum in another register bank than its factor.
#pragma unroll
  for (int r = 0; r < kThreadRows; ++r) {
#pragma unroll
    for (int s = 0; s < kThreadColumns; s += 4) {
      const int c_row = tile_row + row + r / 4 * kRowGap + r % 4;
      const int c_column = tile_column + column + s / 4 * kColumnGap;
      if (c_row < m && c_column < n) {
        *reinterpret_cast<float4*>(&c[c_row * n + c_column]) = {
            sums[r][s] + 0.0f, sums[r][s + 1] + 0.0f, sums[r][s + 2] + 0.0f, sums[r][s + 3] + 0.0f};
      }
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.m == 0 || args.n == 0) return;
  if (args.k == 0) {
    cudaMemsetAsync(args.c, 0, sizeof(float) * args.m * args.n, stream);
    return;
  }
  const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);
  multiply<<<blocks, kThreads, 0, stream>>>(args.a, args.b, args.c, args.m, args.n, args.k);
}
