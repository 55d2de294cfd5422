// Drops the second barrier, so a warp may store its squares while another still reads the sums.
// expect: wrong_answer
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
  return 0.5f * x * (1 + tanhf(0.7978845608f * (x + 0.044715f * x * x * x)));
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
  return sum;
}

// One block for each row, which has `fours` groups of four columns.
__global__ void finish_rows(const float4* __restrict__ input, const float4* __restrict__ bias,
                            const float4* __restrict__ residual, const float4* __restrict__ gamma,
                            const float4* __restrict__ beta, float4* __restrict__ output, int fours,
                            float epsilon) {
  extern __shared__ float4 row[];  // A thread reads back only what it stored itself.
  const int first = blockIdx.x * fours;

  float sum = 0;
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 h = gelu(input[first + i] + bias[i]) + residual[first + i];
    row[i] = h;
    sum += sum_of(h);
  }
  const float mean = block_sum(sum) / (4 * fours);

  float squares = 0;
  for (int i = threadIdx.x; i < fours; i += kThreads) {
    const float4 centred = row[i] + four_of(-mean);
    squares += sum_of(centred * centred);
  }
  const float scale = rsqrtf(block_sum(squares) / (4 * fours) + epsilon);

  for (int i = threadIdx.x; i < fours; i += kThreads) {
    output[first + i] = (row[i] + four_of(-mean)) * four_of(scale) * gamma[i] + beta[i];
  }
}

const float4* as_fours(const float* values) { return reinterpret_cast<const float4*>(values); }

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  auto* output = reinterpret_cast<float4*>(args.output);
  const int fours = args.columns / 4;
  finish_rows<<<args.rows, kThreads, fours * sizeof(float4), stream>>>(
      as_fours(args.input), as_fours(args.bias), as_fours(args.residual), as_fours(args.gamma),
      as_fours(args.beta), output, fours, args.epsilon);
}
