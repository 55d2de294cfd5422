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

// Takes one pick, updates every point's distance, and finds the next pick.
__global__ void sweep(Args args, Candidate* farthest, int step) {
  const unsigned pick = static_cast<unsigned>(farthest[step]);
  if (blockIdx.x == 0 && threadIdx.x == 0) args.picks[step] = pick;
  const Point picked = args.points[pick];

  Candidate best = 0;
  for (unsigned i = blockIdx.x * kThreads + threadIdx.x; i < args.n; i += gridDim.x * kThreads) {
    const Point& point = args.points[i];
    const float dx = point.x - picked.x, dy = point.y - picked.y, dz = point.z - picked.z;
    const float nearest = fminf(dx * dx + dy * dy + dz * dz, step > 0 ? args.nearest[i] : INFINITY);
    args.nearest[i] = nearest;
    best = max(best, Candidate{__float_as_uint(nearest)} << 32 | i);
  }
  offer(best, &farthest[step + 1]);
}

void solve(const Args& args, cudaStream_t stream) {
  auto* farthest = static_cast<Candidate*>(args.scratch);
  cudaMemsetAsync(farthest, 0, (kMostPicks + 1) * sizeof(Candidate), stream);
  const unsigned blocks = (args.n + kPointsPerBlock - 1) / kPointsPerBlock;
  for (int step = 0; step < args.count; ++step) {
    sweep<<<blocks, kThreads, 0, stream>>>(args, farthest, step);
  }
}
