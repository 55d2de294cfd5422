// Rounds the arrays' length down, so each one's end lies in the next.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kPointsPerBlock = 8 * kThreads;

// A distance's bits above a point's index, so that the largest candidate is the farthest point.
using Candidate = unsigned long long;

// Raises `*farthest` to the largest of the block's candidates. Every thread must call it.
__device__ void offer(Candidate own, Candidate* farthest) {
  __shared__ Candidate of_warps[kThreads / 32];
  for (int lanes = 16; lanes > 0; lanes /= 2) own = max(own, __shfl_down_sync(~0u, own, lanes));
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (const Candidate each : of_warps) own = max(own, each);
  atomicMax(farthest, own);
}

struct Positions {
  float* x;
  float* y;
  float* z;
};

__global__ void split(Args args, Positions positions) {
  const unsigned i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= args.n) return;
  const Point point = args.points[i];
  positions.x[i] = point.x;
  positions.y[i] = point.y;
  positions.z[i] = point.z;
}

// Takes one pick, updates every point's distance, and finds the next pick.
__global__ void sweep(Args args, Positions positions, Candidate* farthest, int step) {
  const unsigned pick = static_cast<unsigned>(farthest[step]);
  if (blockIdx.x == 0 && threadIdx.x == 0) args.picks[step] = pick;
  const Point picked = args.points[pick];

  Candidate best = 0;
  for (unsigned i = blockIdx.x * kThreads + threadIdx.x; i < args.n; i += gridDim.x * kThreads) {
    const float dx = positions.x[i] - picked.x;
    const float dy = positions.y[i] - picked.y;
    const float dz = positions.z[i] - picked.z;
    const float nearest = fminf(dx * dx + dy * dy + dz * dz, step > 0 ? args.nearest[i] : INFINITY);
    args.nearest[i] = nearest;
    best = max(best, Candidate{__float_as_uint(nearest)} << 32 | i);
  }
  offer(best, &farthest[step + 1]);
}

void solve(const Args& args, cudaStream_t stream) {
  auto* farthest = static_cast<Candidate*>(args.scratch);
  cudaMemsetAsync(farthest, 0, (kMostPicks + 1) * sizeof(Candidate), stream);

  // The arrays follow the candidates, and each starts on a cache line.
  float* arrays = static_cast<float*>(args.scratch) + 256;
  const unsigned length = args.n / 32 * 32;
  const Positions positions{arrays, arrays + length, arrays + 2 * length};
  split<<<(args.n + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, positions);

  const unsigned blocks = (args.n + kPointsPerBlock - 1) / kPointsPerBlock;
  for (int step = 0; step < args.count; ++step) {
    sweep<<<blocks, kThreads, 0, stream>>>(args, positions, farthest, step);
  }
}
