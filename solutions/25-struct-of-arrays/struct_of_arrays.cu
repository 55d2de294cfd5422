#include "lesson.h"

constexpr int kThreads = 512;
constexpr int kRecordsPerThread = 4;  // In the first sweep.
constexpr int kGroupsPerThread = 2;   // In the later sweeps. A group is four neighbouring points.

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

__device__ Candidate candidate(float distance, unsigned index) {
  return Candidate{__float_as_uint(distance)} << 32 | index;
}

__device__ float4 position_of(const Point& point) {
  return *reinterpret_cast<const float4*>(&point);
}

__device__ float squared_distance(float x, float y, float z, float4 picked) {
  const float dx = x - picked.x, dy = y - picked.y, dz = z - picked.z;
  return dx * dx + dy * dy + dz * dz;
}

// The only sweep over the records. It also copies the coordinates into their arrays.
__global__ void first_sweep(Args args, Positions positions, Candidate* farthest) {
  const unsigned first = blockIdx.x * kThreads * kRecordsPerThread + threadIdx.x;
  float4 points[kRecordsPerThread];
  for (int k = 0; k < kRecordsPerThread; ++k) {
    points[k] = position_of(args.points[min(first + k * kThreads, args.n - 1)]);
  }
  const float4 picked = position_of(args.points[0]);
  if (first == 0) args.picks[0] = 0;

  Candidate best = 0;
  for (int k = 0; k < kRecordsPerThread; ++k) {
    const unsigned i = first + k * kThreads;
    if (i >= args.n) break;
    const float nearest = squared_distance(points[k].x, points[k].y, points[k].z, picked);
    positions.x[i] = points[k].x;
    positions.y[i] = points[k].y;
    positions.z[i] = points[k].z;
    args.nearest[i] = nearest;
    best = max(best, candidate(nearest, i));
  }
  offer(best, &farthest[1]);
}

// Updates one point's distance, and says whether it changed.
__device__ bool update(float& nearest, float distance, unsigned index, Candidate& best) {
  const bool is_nearer = distance < nearest;
  nearest = fminf(nearest, distance);
  best = max(best, candidate(nearest, index));
  return is_nearer;
}

__global__ void later_sweep(Args args, Positions positions, Candidate* farthest, int step) {
  // Sweeps alternate in direction, so each starts on the data that the last one left in L2.
  const unsigned block = step % 2 == 0 ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
  const unsigned first = block * kThreads * kGroupsPerThread + threadIdx.x;
  const unsigned groups = args.n / 4;
  const unsigned pick = static_cast<unsigned>(farthest[step]);

  // These loads do not depend on the pick, so they start before it has arrived.
  float4 x[kGroupsPerThread], y[kGroupsPerThread], z[kGroupsPerThread], nearest[kGroupsPerThread];
  for (int k = 0; k < kGroupsPerThread; ++k) {
    const unsigned group = first + k * kThreads;
    if (group >= groups) continue;
    x[k] = reinterpret_cast<const float4*>(positions.x)[group];
    y[k] = reinterpret_cast<const float4*>(positions.y)[group];
    z[k] = reinterpret_cast<const float4*>(positions.z)[group];
    nearest[k] = reinterpret_cast<const float4*>(args.nearest)[group];
  }
  const float4 picked = position_of(args.points[pick]);

  Candidate best = 0;
  for (int k = 0; k < kGroupsPerThread; ++k) {
    const unsigned group = first + k * kThreads;
    if (group >= groups) continue;
    const unsigned i = 4 * group;
    bool changed = update(nearest[k].x, squared_distance(x[k].x, y[k].x, z[k].x, picked), i, best);
    changed |= update(nearest[k].y, squared_distance(x[k].y, y[k].y, z[k].y, picked), i + 1, best);
    changed |= update(nearest[k].z, squared_distance(x[k].z, y[k].z, z[k].z, picked), i + 2, best);
    changed |= update(nearest[k].w, squared_distance(x[k].w, y[k].w, z[k].w, picked), i + 3, best);
    if (changed) reinterpret_cast<float4*>(args.nearest)[group] = nearest[k];
  }

  // Up to three points are left after the last whole group.
  if (first < args.n % 4) {
    const unsigned i = 4 * groups + first;
    const float distance = squared_distance(positions.x[i], positions.y[i], positions.z[i], picked);
    update(args.nearest[i], distance, i, best);
  }
  if (first == 0) args.picks[step] = pick;
  offer(best, &farthest[step + 1]);
}

unsigned blocks_for(unsigned n, unsigned points_per_thread) {
  return (n - 1) / (kThreads * points_per_thread) + 1;
}

void solve(const Args& args, cudaStream_t stream) {
  auto* farthest = static_cast<Candidate*>(args.scratch);
  cudaMemsetAsync(farthest, 0, (kMostPicks + 1) * sizeof(Candidate), stream);

  // The arrays follow the candidates, and each starts on a cache line.
  float* arrays = static_cast<float*>(args.scratch) + 256;
  const unsigned length = (args.n + 31) / 32 * 32;
  const Positions positions{arrays, arrays + length, arrays + 2 * length};

  first_sweep<<<blocks_for(args.n, kRecordsPerThread), kThreads, 0, stream>>>(args, positions,
                                                                              farthest);
  for (int step = 1; step < args.count; ++step) {
    later_sweep<<<blocks_for(args.n, 4 * kGroupsPerThread), kThreads, 0, stream>>>(args, positions,
                                                                                   farthest, step);
  }
}
