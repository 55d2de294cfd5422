// Divides each row among blocks. One kernel summarises the pieces, and a second merges the
// summaries and writes the row.
// expect: passed
#include <cfloat>

#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kFoursPerPiece = 16 * kThreads;

// Combines one value from each thread of the block. Every thread gets the result.
template <class Combine>
__device__ float block_reduce(float value, Combine combine) {
  __shared__ float of_warps[kThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);
  __syncthreads();  // The next call may use of_warps again.
  return value;
}

__device__ float block_max(float value) {
  return block_reduce(value, [](float a, float b) { return fmaxf(a, b); });
}

__device__ float block_sum(float value) {
  return block_reduce(value, [](float a, float b) { return a + b; });
}

__device__ float max_of(float4 x) { return fmaxf(fmaxf(x.x, x.y), fmaxf(x.z, x.w)); }
__device__ float sum_of(float4 x) { return (x.x + x.y) + (x.z + x.w); }
__device__ float4 times(float4 x, float y) { return {x.x * y, x.y * y, x.z * y, x.w * y}; }

__device__ float4 exp_of(float4 x, float offset) {
  return {expf(x.x - offset), expf(x.y - offset), expf(x.z - offset), expf(x.w - offset)};
}

// Stores a piece's largest logit in x, and its sum of exp(logit - largest) in y.
__global__ void summarise(const float4* __restrict__ logits, float2* summaries, int fours) {
  const int row = blockIdx.x, piece = blockIdx.y, pieces = gridDim.y;
  const int count = min(kFoursPerPiece, fours - piece * kFoursPerPiece);
  logits += row * fours + piece * kFoursPerPiece;

  // The sum is of exp(x - own_largest). The start is finite, because -INFINITY minus itself is NaN.
  float own_largest = -FLT_MAX;
  float sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += kThreads) {
    const float4 x = logits[i];
    const float larger = fmaxf(own_largest, max_of(x));
    sum = sum * expf(own_largest - larger) + sum_of(exp_of(x, larger));
    own_largest = larger;
  }
  const float largest = block_max(own_largest);
  sum = block_sum(sum * expf(own_largest - largest));
  if (threadIdx.x == 0) summaries[row * pieces + piece] = {largest, sum};
}

__global__ void normalise(const float4* __restrict__ logits, const float2* summaries,
                          float4* __restrict__ probabilities, int fours) {
  const int row = blockIdx.x, piece = blockIdx.y, pieces = gridDim.y;
  const int count = min(kFoursPerPiece, fours - piece * kFoursPerPiece);
  logits += row * fours + piece * kFoursPerPiece;
  probabilities += row * fours + piece * kFoursPerPiece;

  float2 own = {-FLT_MAX, 0};
  if (threadIdx.x < pieces) own = summaries[row * pieces + threadIdx.x];
  const float largest = block_max(own.x);
  const float scale = 1 / block_sum(own.y * expf(own.x - largest));

#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += kThreads) {
    probabilities[i] = times(exp_of(logits[i], largest), scale);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  const auto* logits = reinterpret_cast<const float4*>(args.logits);
  auto* probabilities = reinterpret_cast<float4*>(args.probabilities);
  const int fours = args.columns / 4;
  const dim3 grid(args.rows, (fours + kFoursPerPiece - 1) / kFoursPerPiece);

  float2* summaries = nullptr;
  cudaMallocAsync(&summaries, grid.x * grid.y * sizeof(float2), stream);
  summarise<<<grid, kThreads, 0, stream>>>(logits, summaries, fours);
  normalise<<<grid, kThreads, 0, stream>>>(logits, summaries, probabilities, fours);
  cudaFreeAsync(summaries, stream);
}
