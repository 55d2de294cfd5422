// Threads outside the frame return before they have copied their part of the table.
// expect: wrong_answer
#include "lesson.h"

constexpr int kBlockWidth = 32;
constexpr int kBlockHeight = 8;
constexpr int kRepairSide = 2 * kRepairRadius + 1;
constexpr int kRepairPixels = kRepairSide * kRepairSide;

// Outside the frame, the nearest pixel of the edge is used.
__device__ int pixel_at(const int* frame, int x, int y, const Args& args) {
  x = min(max(x, 0), args.width - 1);
  y = min(max(y, 0), args.height - 1);
  return frame[y * args.width + x];
}

// Every index is known at compile time, so the values stay in registers.
__device__ int median_of(int (&values)[kRepairPixels]) {
#pragma unroll
  for (int i = 1; i < kRepairPixels; ++i) {
#pragma unroll
    for (int place = i; place > 0; --place) {
      const int low = min(values[place - 1], values[place]);
      values[place] = max(values[place - 1], values[place]);
      values[place - 1] = low;
    }
  }
  return values[kRepairPixels / 2];
}

// Stage 1: a pixel that is far from the median of its window is a defect of the sensor.
__global__ void repair(const Args args) {
  const int x = blockIdx.x * kBlockWidth + threadIdx.x;
  const int y = blockIdx.y * kBlockHeight + threadIdx.y;
  if (x >= args.width || y >= args.height) return;

  int window[kRepairPixels];
  for (int row = 0; row < kRepairSide; ++row) {
    for (int column = 0; column < kRepairSide; ++column) {
      window[row * kRepairSide + column] =
          pixel_at(args.raw, x + column - kRepairRadius, y + row - kRepairRadius, args);
    }
  }

  const int own = window[kRepairPixels / 2];
  const int median = median_of(window);
  args.repaired[y * args.width + x] = abs(own - median) > args.defect_limit ? median : own;
}

// Stage 2: a bilateral filter. A pixel of another brightness counts less, so edges stay sharp.
__global__ void denoise(const Args args) {
  const int x = blockIdx.x * kBlockWidth + threadIdx.x;
  const int y = blockIdx.y * kBlockHeight + threadIdx.y;
  if (x >= args.width || y >= args.height) return;

  __shared__ int by_difference[kDifferences];
  const int thread = threadIdx.y * kBlockWidth + threadIdx.x;
  for (int i = thread; i < kDifferences; i += kBlockWidth * kBlockHeight) {
    by_difference[i] = args.by_difference[i];
  }
  __syncthreads();

  const int own = args.repaired[y * args.width + x];
  int sum = 0;
  int weights = 0;
#pragma unroll
  for (int row = 0; row < kDenoiseSide; ++row) {
#pragma unroll
    for (int column = 0; column < kDenoiseSide; ++column) {
      const int other =
          pixel_at(args.repaired, x + column - kDenoiseRadius, y + row - kDenoiseRadius, args);
      const int likeness = by_difference[abs(other - own) / kLevelsPerDifference];
      const int weight = args.by_position[row][column] * likeness;
      sum += weight * other;
      weights += weight;
    }
  }
  args.scratch[y * args.width + x] = static_cast<float>(sum) / weights;
}

// The lens lets less light reach the corners of the frame.
__device__ float lens_gain(int x, int y, const Args& args) {
  const float across = (x + 0.5f) / args.width - 0.5f;
  const float down = (y + 0.5f) / args.height - 0.5f;
  return 1 + args.shading * (across * across + down * down);
}

// Stage 3: corrects for the lens, and applies the display's gamma curve.
__global__ void develop(const Args args) {
  const int x = blockIdx.x * kBlockWidth + threadIdx.x;
  const int y = blockIdx.y * kBlockHeight + threadIdx.y;
  if (x >= args.width || y >= args.height) return;

  const float level = args.scratch[y * args.width + x];
  const float light = fminf(level * lens_gain(x, y, args) / kWhite, 1.0f);
  args.picture[y * args.width + x] = powf(light, 1 / args.gamma);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.width == 0 || args.height == 0) return;

  const dim3 threads(kBlockWidth, kBlockHeight);
  const dim3 blocks((args.width + kBlockWidth - 1) / kBlockWidth,
                    (args.height + kBlockHeight - 1) / kBlockHeight);
  repair<<<blocks, threads, 0, stream>>>(args);
  denoise<<<blocks, threads, 0, stream>>>(args);
  develop<<<blocks, threads, 0, stream>>>(args);
}
