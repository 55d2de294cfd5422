#include "lesson.h"

constexpr int kWarps = 8;  // In a block. There is one block for each SM.
constexpr int kThreads = 32 * kWarps;
constexpr int kPlanesPerLane = kPlanes / 32;
constexpr int kPointsPerLane = 4;  // Of a batch, which a warp fetches together.
constexpr int kBatch = 32 * kPointsPerLane;
constexpr int kGroup = 16;  // Points in one round of the inner loop.

// Scores a few points against one plane after another. In this order, the compiler makes few
// register bank conflicts.
template <int kCount>
__device__ void score(const float4* group, const float4 (&planes)[kPlanesPerLane],
                      float (&sums)[kPlanesPerLane]) {
  float4 points[kCount];
  for (int j = 0; j < kCount; ++j) points[j] = group[j];
  for (int k = 0; k < kPlanesPerLane; ++k) {
    const float4 plane = planes[k];
    float heights[kCount];
    for (int j = 0; j < kCount; ++j) heights[j] = fmaf(plane.x, points[j].x, plane.w);
    for (int j = 0; j < kCount; ++j) heights[j] = fmaf(plane.y, points[j].y, heights[j]);
    for (int j = 0; j < kCount; ++j) heights[j] = fmaf(plane.z, points[j].z, heights[j]);
    float sum = fabsf(heights[0]);
    for (int j = 1; j < kCount; ++j) sum += fabsf(heights[j]);
    sums[k] += sum;
  }
}

// One warp adds the points from `begin` to `end`, all of one frame, to that frame's costs.
__device__ void score_run(const Args& args, int frame, int begin, int end, float4* batch) {
  const int lane = threadIdx.x % 32;
  float4 next[kPointsPerLane];
  const auto fetch = [&](int first) {
    for (int j = 0; j < kPointsPerLane; ++j) {
      next[j] = args.points[min(first + 32 * j + lane, end - 1)];
    }
  };
  fetch(begin);
  float4 planes[kPlanesPerLane];
  for (int k = 0; k < kPlanesPerLane; ++k) planes[k] = args.planes[frame * kPlanes + 32 * k + lane];

  float sums[kPlanesPerLane] = {};
  for (int first = begin; first < end; first += kBatch) {
    // The next batch comes from DRAM while this one is scored.
    for (int j = 0; j < kPointsPerLane; ++j) batch[32 * j + lane] = next[j];
    fetch(first + kBatch);
    __syncwarp();

    const int count = min(end - first, kBatch);
    int i = 0;
#pragma unroll 1
    for (; i + kGroup <= count; i += kGroup) score<kGroup>(batch + i, planes, sums);
#pragma unroll 1
    for (; i < count; ++i) score<1>(batch + i, planes, sums);
    __syncwarp();
  }

  float* costs = args.costs + frame * kPlanes;
  for (int k = 0; k < kPlanesPerLane; ++k) atomicAdd(&costs[32 * k + lane], sums[k]);
}

// The points of all frames are one sequence, of which each warp takes an equal share.
__global__ void __launch_bounds__(kThreads, 1) score_planes(Args args, int share) {
  __shared__ float4 batches[kWarps][kBatch];
  const int warp = threadIdx.x / 32;
  int begin = (blockIdx.x * kWarps + warp) * share;
  const int end = min(begin + share, args.frames * args.n);

  // A share may reach into other frames, which have other planes.
  for (int frame = begin / args.n; begin < end; ++frame) {
    const int run_end = min(end, (frame + 1) * args.n);
    score_run(args, frame, begin, run_end, batches[warp]);
    begin = run_end;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  cudaMemsetAsync(args.costs, 0, args.frames * kPlanes * sizeof(float), stream);
  if (args.n == 0) return;

  int device = 0, multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  const int warps = multiprocessors * kWarps;
  const int share = (args.frames * args.n + warps - 1) / warps;
  score_planes<<<multiprocessors, kThreads, 0, stream>>>(args, share);
}
