// A cheaper activation, in a kernel that waits for DRAM.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__device__ float4 operator+(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
__device__ float4 operator*(float4 a, float4 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}
__device__ float4 four_of(float x) { return {x, x, x, x}; }
__device__ float sum_of(float4 x) { return (x.x + x.y) + (x.z + x.w); }

__device__ float gelu(float x) {
  return __fdividef(x, 1 + __expf(-2 * 0.7978845608f * (x + 0.044715f * x * x * x)));
}

__device__ float4 gelu(float4 x) { return {gelu(x.x), gelu(x.y), gelu(x.z), gelu(x.w)}; }

// Every thread gets the sum.
__device__ float block_sum(float value) {
  __shared__ float of_warps[kThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (const float each : of_warps) sum += each;
  __syncthreads();  // The next call may use of_warps again.
  return sum;
}

// A row has `fours` groups of four columns, and the matrix has `n` groups.
__global__ void add_bias(const float4* input, const float4* bias, float4* output, int fours,
                         int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) output[i] = input[i] + bias[i % fours];
}

__global__ void activate(float4* values, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) values[i] = gelu(values[i]);
}

__global__ void add_residual(float4* values, const float4* residual, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < n) values[i] = values[i] + residual[i];
}

// One block for each row.
__global__ void layer_norm(float4* values, const float4* gamma, const float4* beta, int fours,
                           float epsilon) {
  float4* row = values + blockIdx.x * fours;

  float sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < fours; i += kThreads) sum += sum_of(row[i]);
  const float mean = block_sum(sum) / (4 * fours);

  float squares = 0;
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 centred = row[i] + four_of(-mean);
    squares += sum_of(centred * centred);
  }
  const float scale = rsqrtf(block_sum(squares) / (4 * fours) + epsilon);

  for (int i = threadIdx.x; i < fours; i += kThreads) {
    row[i] = (row[i] + four_of(-mean)) * four_of(scale) * gamma[i] + beta[i];
  }
}

const float4* as_fours(const float* values) { return reinterpret_cast<const float4*>(values); }

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  auto* output = reinterpret_cast<float4*>(args.output);
  const int fours = args.columns / 4;
  const int n = args.rows * fours;
  const int blocks = (n + kThreads - 1) / kThreads;

  add_bias<<<blocks, kThreads, 0, stream>>>(as_fours(args.input), as_fours(args.bias), output,
                                            fours, n);
  activate<<<blocks, kThreads, 0, stream>>>(output, n);
  add_residual<<<blocks, kThreads, 0, stream>>>(output, as_fours(args.residual), n);
  layer_norm<<<args.rows, kThreads, 0, stream>>>(output, as_fours(args.gamma), as_fours(args.beta),
                                                 fours, args.epsilon);
}
