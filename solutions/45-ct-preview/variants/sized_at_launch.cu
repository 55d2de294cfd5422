// Cures only the low occupancy of back_project.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kRowsPerThread = 4;
constexpr int kTile = 8;

// Stage 1. Turns each pose into the four numbers that stage 4 needs.
__global__ void prepare_geometry(const Pose* poses, float4* geometry, int views) {
  const int view = blockIdx.x * kThreads + threadIdx.x;
  if (view >= views) return;
  const Pose pose = poses[view];

  // An error in a direction grows with the distance from the axis, so use double precision.
  double sine, cosine;
  sincos(double{pose.angle}, &sine, &cosine);
  geometry[view] = make_float4(cosine, sine, pose.centre, pose.weight);
}

// Stage 2. The beam weakens exponentially, so its logarithm is a sum along the ray.
__global__ void take_logarithms(const float4* transmitted, float4* attenuation, int fours) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= fours) return;
  const float4 share = transmitted[i];
  attenuation[i] = {-__logf(share.x), -__logf(share.y), -__logf(share.z), -__logf(share.w)};
}

// Stage 3. A row is one view of one slice. A thread filters one channel of several rows, which all
// need the same taps.
__global__ void filter_rows(const float* attenuation, const float* taps, float* filtered,
                            int channels) {
  const int channel = blockIdx.y * kThreads + threadIdx.x;
  if (channel >= channels) return;
  const int start = blockIdx.x * kRowsPerThread * channels;
  const float* rows = attenuation + start;
  float* results = filtered + start + channel;

  for (int row = 0; row < kRowsPerThread; ++row) results[row * channels] = 0;
  for (int j = 0; j < channels; ++j) {
    const float tap = taps[channel - j + channels - 1];
    for (int row = 0; row < kRowsPerThread; ++row) {
      results[row * channels] += tap * rows[row * channels + j];
    }
  }
}

// The value of a filtered row at a position between two channels.
__device__ float interpolate(const float* row, int channels, float position) {
  const int left = __float2int_rd(position);
  const float fraction = position - left;
  if (left >= 0 && left < channels - 1) return row[left] + fraction * (row[left + 1] - row[left]);

  // The ray is at an edge of the detector, or misses it.
  if (left == -1) return fraction * row[0];
  if (left == channels - 1) return (1 - fraction) * row[left];
  return 0;
}

// Stage 4. A block makes a square of one slice, since the rays through a square are close together
// in every view.
__global__ void back_project(const float* filtered, const float4* geometry, float* images,
                             int views, int channels, int side, float pitch) {
  extern __shared__ float4 of_views[];
  for (int view = threadIdx.y * kTile + threadIdx.x; view < views; view += kTile * kTile) {
    of_views[view] = geometry[view];
  }
  __syncthreads();

  const int column = blockIdx.x * kTile + threadIdx.x;
  const int row = blockIdx.y * kTile + threadIdx.y;
  const int slice = blockIdx.z;
  if (column >= side || row >= side) return;
  const float middle = 0.5f * (side - 1);
  const float x = (column - middle) * pitch;
  const float y = (row - middle) * pitch;

  const float* projection = filtered + slice * views * channels;
  float sum = 0;
  for (int view = 0; view < views; ++view, projection += channels) {
    const auto [cosine, sine, centre, weight] = of_views[view];
    sum += weight * interpolate(projection, channels, x * cosine + y * sine + centre);
  }
  images[(slice * side + row) * side + column] = sum;
}

int blocks_for(int items, int per_block) { return (items + per_block - 1) / per_block; }

void solve(const Args& args, cudaStream_t stream) {
  if (args.slices == 0) return;
  const int rows = args.slices * args.views;
  const int fours = rows * args.channels / 4;

  prepare_geometry<<<blocks_for(args.views, kThreads), kThreads, 0, stream>>>(
      args.poses, args.geometry, args.views);

  take_logarithms<<<blocks_for(fours, kThreads), kThreads, 0, stream>>>(
      reinterpret_cast<const float4*>(args.transmitted),
      reinterpret_cast<float4*>(args.attenuation), fours);

  const dim3 row_groups(rows / kRowsPerThread, blocks_for(args.channels, kThreads));
  filter_rows<<<row_groups, kThreads, 0, stream>>>(args.attenuation, args.taps, args.filtered,
                                                   args.channels);

  const int tiles = blocks_for(args.side, kTile);
  const int shared_bytes = args.views * sizeof(float4);
  back_project<<<dim3(tiles, tiles, args.slices), dim3(kTile, kTile), shared_bytes, stream>>>(
      args.filtered, args.geometry, args.images, args.views, args.channels, args.side, args.pitch);
}
