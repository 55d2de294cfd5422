// Lets the blocks of one frame add to its costs with a plain load and store.
// expect: wrong_answer
#include "lesson.h"

constexpr int kWarps = 16;
constexpr int kThreads = 32 * kWarps;
constexpr int kPlanesPerLane = kPlanes / 32;
constexpr int kPointsPerBlock = 4096;

// A block scores one slice of a frame. Each warp holds all the planes, and takes a share of the
// points.
__global__ void __launch_bounds__(kThreads, 1) score_planes(Args args) {
  const int frame = blockIdx.x;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  float4 planes[kPlanesPerLane];
  for (int k = 0; k < kPlanesPerLane; ++k) planes[k] = args.planes[frame * kPlanes + 32 * k + lane];

  float sums[kPlanesPerLane] = {};
  const float4* points = args.points + frame * args.n;
  const int begin = blockIdx.y * kPointsPerBlock;
  const int end = min(begin + kPointsPerBlock, args.n);
  for (int first = begin + 32 * warp; first < end; first += kThreads) {
    // The warp fetches 32 points with one load, and every lane then reads each of them.
    __shared__ float4 batches[kWarps][32];
    const int count = min(end - first, 32);
    if (lane < count) batches[warp][lane] = points[first + lane];
    __syncwarp();
#pragma unroll 8
    for (int i = 0; i < count; ++i) {
      const float4 point = batches[warp][i];
      for (int k = 0; k < kPlanesPerLane; ++k) {
        const float4 plane = planes[k];
        sums[k] += fabsf(plane.w + plane.x * point.x + plane.y * point.y + plane.z * point.z);
      }
    }
    __syncwarp();
  }

  __shared__ float of_warps[kWarps][kPlanes];
  for (int k = 0; k < kPlanesPerLane; ++k) of_warps[warp][32 * k + lane] = sums[k];
  __syncthreads();
  for (int plane = threadIdx.x; plane < kPlanes; plane += kThreads) {
    float cost = 0;
    for (int each = 0; each < kWarps; ++each) cost += of_warps[each][plane];
    args.costs[frame * kPlanes + plane] += cost;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  cudaMemsetAsync(args.costs, 0, args.frames * kPlanes * sizeof(float), stream);
  if (args.n == 0) return;
  const dim3 grid(args.frames, (args.n + kPointsPerBlock - 1) / kPointsPerBlock);
  score_planes<<<grid, kThreads, 0, stream>>>(args);
}
