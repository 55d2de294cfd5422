// Drops the barrier, so a warp may read taps that another has yet to store.
// expect: wrong_answer
#include "lesson.h"

constexpr int kPointsPerThread = 4;
constexpr int kThreads = kPointsPerFilter / kPointsPerThread;

// The upper wing of a radix-2 butterfly: a + w * b, in complex numbers.
__device__ float2 butterfly(float2 a, float2 w, float2 b) {
  a.x += w.x * b.x;
  a.x -= w.y * b.y;
  a.y += w.x * b.y;
  a.y += w.y * b.x;
  return a;
}

// One block for each filter.
__global__ void probe_filters(Args args) {
  __shared__ float2 taps[kTaps];
  for (int k = threadIdx.x; k < kTaps; k += kThreads) {
    taps[k] = args.taps[std::size_t{blockIdx.x} * kTaps + k];
  }

  const std::size_t first = std::size_t{blockIdx.x} * kPointsPerFilter + threadIdx.x;
  float2 twiddle[kPointsPerThread];
  for (int p = 0; p < kPointsPerThread; ++p) {
    const std::size_t i = first + p * kThreads;
    sincospif(i < args.n ? -2 * args.frequencies[i] : 0, &twiddle[p].y, &twiddle[p].x);
  }

  float2 sum[kPointsPerThread] = {};
#pragma unroll 32
  for (int k = kTaps - 1; k >= 0; --k) {
    for (int p = 0; p < kPointsPerThread; ++p) sum[p] = butterfly(taps[k], twiddle[p], sum[p]);
  }

  for (int p = 0; p < kPointsPerThread; ++p) {
    const std::size_t i = first + p * kThreads;
    if (i < args.n) args.response[i] = sum[p];
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned filters = (args.n + kPointsPerFilter - 1) / kPointsPerFilter;
  probe_filters<<<filters, kThreads, 0, stream>>>(args);
}
