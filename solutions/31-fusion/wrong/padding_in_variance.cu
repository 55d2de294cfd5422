// Keeps the row in registers, and counts those past the row's end in the variance.
// expect: wrong_answer
#include "lesson.h"

// A thread keeps this many groups of four columns in registers. A block has as many warps as its
// row needs.
constexpr int kFoursPerThread = 4;
constexpr int kMostThreads = kMostColumns / 4 / kFoursPerThread;
constexpr int kBlocksPerMultiprocessor = 2;  // Of the largest size. This limits the registers.

__device__ float4 operator+(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
__device__ float4 operator*(float4 a, float4 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}
__device__ float4 four_of(float x) { return {x, x, x, x}; }
__device__ float sum_of(float4 x) { return (x.x + x.y) + (x.z + x.w); }

// 0.5 * (1 + tanh(u)) equals 1 / (1 + exp(-2 u)). If exp() overflows, the result is 0, as it should
// be.
__device__ float gelu(float x) {
  constexpr float kLinear = -2 * 0.7978845608f, kCubic = kLinear * 0.044715f;
  return __fdividef(x, 1 + __expf(x * (kLinear + kCubic * x * x)));
}

__device__ float4 gelu(float4 x) { return {gelu(x.x), gelu(x.y), gelu(x.z), gelu(x.w)}; }

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

// Every thread gets the sum. Each call has its own `of_warps`, so one barrier is enough.
__device__ float block_sum(float value, float* of_warps) {
  const int lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(lane < blockDim.x / 32 ? of_warps[lane] : 0);
}

__global__ void __launch_bounds__(kMostThreads, kBlocksPerMultiprocessor) finish_rows(Args args) {
  __shared__ float sums[kMostThreads / 32], sums_of_squares[kMostThreads / 32];
  const int fours = args.columns / 4;
  const auto* input = reinterpret_cast<const float4*>(args.input) + blockIdx.x * fours;
  const auto* residual = reinterpret_cast<const float4*>(args.residual) + blockIdx.x * fours;
  const auto* bias = reinterpret_cast<const float4*>(args.bias);
  const auto* gamma = reinterpret_cast<const float4*>(args.gamma);
  const auto* beta = reinterpret_cast<const float4*>(args.beta);
  auto* output = reinterpret_cast<float4*>(args.output) + blockIdx.x * fours;

  // A thread past the end of the row repeats the last group, so no branch separates the loads.
  // __ldcs marks data that is used once, which leaves the caches to the bias, gamma and beta.
  int place[kFoursPerThread];
  bool inside[kFoursPerThread];
  float4 x[kFoursPerThread], h[kFoursPerThread];
#pragma unroll
  for (int k = 0; k < kFoursPerThread; ++k) {
    const int i = k * blockDim.x + threadIdx.x;
    inside[k] = i < fours;
    place[k] = min(i, fours - 1);
    x[k] = __ldcs(input + place[k]);
    h[k] = __ldcs(residual + place[k]);
  }

  float sum = 0;
#pragma unroll
  for (int k = 0; k < kFoursPerThread; ++k) {
    h[k] = h[k] + gelu(x[k] + __ldg(bias + place[k]));
    sum += inside[k] ? sum_of(h[k]) : 0;
  }
  const float mean = block_sum(sum, sums) / args.columns;

  float squares = 0;
#pragma unroll
  for (int k = 0; k < kFoursPerThread; ++k) {
    h[k] = h[k] + four_of(-mean);
    squares += sum_of(h[k] * h[k]);
  }
  const float scale = rsqrtf(block_sum(squares, sums_of_squares) / args.columns + args.epsilon);

#pragma unroll
  for (int k = 0; k < kFoursPerThread; ++k) {
    const float4 result = h[k] * four_of(scale) * __ldg(gamma + place[k]) + __ldg(beta + place[k]);
    if (inside[k]) output[place[k]] = result;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  constexpr int kColumnsPerWarp = 32 * kFoursPerThread * 4;
  const int warps = (args.columns + kColumnsPerWarp - 1) / kColumnsPerWarp;
  finish_rows<<<args.rows, 32 * warps, 0, stream>>>(args);
}
