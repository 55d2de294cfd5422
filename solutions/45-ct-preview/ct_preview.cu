// Both cures, and more results for each load and for each position that a thread works out.
#include "lesson.h"

constexpr int kFilterThreads = 64;
constexpr int kRowsPerBlock = 8;                // It must divide the number of views.
constexpr int kPaddedRows = kRowsPerBlock + 1;  // So that the lanes store to different banks.

// A block takes the logarithms of its rows as it copies them to shared memory. A thread filters
// four neighbouring channels of every row, so it loads 36 values for 128 multiply-adds.
__global__ void __launch_bounds__(kFilterThreads, 8) filter_rows(Args args) {
  extern __shared__ float4 shared[];
  const int fours = args.channels / 4;
  float4* taps = shared;
  float4* rows = shared + 2 * fours;
  for (int i = threadIdx.x; i < 2 * args.channels; i += kFilterThreads) {
    reinterpret_cast<float*>(taps)[i] = i < 2 * args.channels - 1 ? args.taps[i] : 0;
  }
  const int start = blockIdx.x * kRowsPerBlock * fours;
  for (int four = threadIdx.x; four < fours; four += kFilterThreads) {
    for (int row = 0; row < kRowsPerBlock; ++row) {
      const float4 share =
          reinterpret_cast<const float4*>(args.transmitted)[start + row * fours + four];
      rows[four * kPaddedRows + row] = {-__logf(share.x), -__logf(share.y), -__logf(share.z),
                                        -__logf(share.w)};
    }
  }
  __syncthreads();

  for (int four = threadIdx.x; four < fours; four += kFilterThreads) {
    float sums[kRowsPerBlock][4] = {};
    float4 high = taps[four + fours];
#pragma unroll 8
    for (int j = 0; j < fours; ++j) {
      // Four channels and four values need seven taps. Three are left from the last step.
      const float4 low = taps[four + fours - 1 - j];
      const float window[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z};
      high = low;
      for (int row = 0; row < kRowsPerBlock; ++row) {
        const float4 value = rows[j * kPaddedRows + row];
        for (int c = 0; c < 4; ++c) {
          sums[row][c] = sums[row][c] + window[c + 3] * value.x + window[c + 2] * value.y +
                         window[c + 1] * value.z + window[c] * value.w;
        }
      }
    }
    for (int row = 0; row < kRowsPerBlock; ++row) {
      reinterpret_cast<float4*>(args.filtered)[start + row * fours + four] = {
          sums[row][0], sums[row][1], sums[row][2], sums[row][3]};
    }
  }
}

constexpr int kTile = 16;
constexpr int kThreads = kTile * kTile / 2;  // A thread has two pixels.
constexpr int kSlices = 4;
constexpr int kViewsPerStep = 8;  // It must divide the number of views.
// The rays through a tile are within 7.5 * 2 * sqrt(2) = 21.2 channels of the ray through its
// middle.
constexpr int kWindow = 48;

__global__ void prepare_geometry(Args args) {
  const int view = blockIdx.x * kThreads + threadIdx.x;
  if (view >= args.views) return;
  const Pose pose = args.poses[view];
  float sine, cosine;
  sincosf(pose.angle, &sine, &cosine);
  args.geometry[view] = {cosine, sine, pose.centre, pose.weight};
}

// A block makes the same tile of four slices, since a pixel's position on the detector is the same
// in all. For each view it keeps the window of channels that the tile needs in shared memory.
__global__ void __launch_bounds__(kThreads, 7) back_project(Args args) {
  __shared__ float4 windows[kViewsPerStep][kWindow];  // The four members are the four slices.
  __shared__ float4 directions[kViewsPerStep];

  // Eight neighbouring lanes have 4 x 2 pixels, whose channels are seldom in the same bank.
  const int column = blockIdx.x * kTile + threadIdx.x / 32 * 4 + threadIdx.x % 4;
  const int first_row = blockIdx.y * kTile + threadIdx.x % 32 / 4;
  const int first_slice = blockIdx.z * kSlices;
  const auto coordinate = [&](float pixel) {
    return (pixel - 0.5f * (args.side - 1)) * args.pitch;
  };
  const float x = coordinate(column);
  const float ys[] = {coordinate(first_row), coordinate(first_row + kTile / 2)};
  const float tile_x = coordinate(blockIdx.x * kTile + 0.5f * (kTile - 1));
  const float tile_y = coordinate(blockIdx.y * kTile + 0.5f * (kTile - 1));

  // Past the last slice, a thread repeats that slice and does not store the result.
  int starts[kSlices];
  for (int s = 0; s < kSlices; ++s) {
    starts[s] = min(first_slice + s, args.slices - 1) * args.views * args.channels;
  }

  constexpr int kThreadsPerView = kThreads / kViewsPerStep;
  const int own_view = threadIdx.x / kThreadsPerView;
  const int own_place = threadIdx.x % kThreadsPerView;
  float sums[2][kSlices] = {};
  for (int view = own_view; view < args.views; view += kViewsPerStep) {
    // A channel outside the detector gets a weight of zero.
    const auto [cosine, sine, centre, weight] = args.geometry[view];
    const int first = __float2int_rd(tile_x * cosine + tile_y * sine + centre) - kWindow / 2 + 1;
    float4 loaded[kWindow / kThreadsPerView];
    for (int i = 0; i < kWindow / kThreadsPerView; ++i) {
      const int channel = first + i * kThreadsPerView + own_place;
      const int nearest = min(max(channel, 0), args.channels - 1);
      const float scale = channel == nearest ? weight : 0;
      const float* value = args.filtered + (view * args.channels + nearest);
      loaded[i] = {scale * value[starts[0]], scale * value[starts[1]], scale * value[starts[2]],
                   scale * value[starts[3]]};
    }
    __syncthreads();
    if (own_place == 0) directions[own_view] = {cosine, sine, centre - first, 0};
    for (int i = 0; i < kWindow / kThreadsPerView; ++i) {
      windows[own_view][i * kThreadsPerView + own_place] = loaded[i];
    }
    __syncthreads();

    for (int v = 0; v < kViewsPerStep; ++v) {
      const float4 direction = directions[v];
      for (int p = 0; p < 2; ++p) {
        const float position = ys[p] * direction.y + (x * direction.x + direction.z);
        const int place = __float2int_rd(position);
        const float of_right = position - place;
        const float of_left = 1 - of_right;
        const float4 left = windows[v][place];
        const float4 right = windows[v][place + 1];
        sums[p][0] = sums[p][0] + of_left * left.x + of_right * right.x;
        sums[p][1] = sums[p][1] + of_left * left.y + of_right * right.y;
        sums[p][2] = sums[p][2] + of_left * left.z + of_right * right.z;
        sums[p][3] = sums[p][3] + of_left * left.w + of_right * right.w;
      }
    }
  }

  for (int p = 0; p < 2; ++p) {
    const int row = first_row + p * kTile / 2;
    for (int s = 0; s < kSlices; ++s) {
      const int slice = first_slice + s;
      if (column < args.side && row < args.side && slice < args.slices) {
        args.images[(slice * args.side + row) * args.side + column] = sums[p][s];
      }
    }
  }
}

int blocks_for(int items, int per_block) { return (items + per_block - 1) / per_block; }

void solve(const Args& args, cudaStream_t stream) {
  if (args.slices == 0) return;
  prepare_geometry<<<blocks_for(args.views, kThreads), kThreads, 0, stream>>>(args);

  const int shared_bytes = (kPaddedRows + 2) * args.channels * sizeof(float);
  filter_rows<<<args.slices * args.views / kRowsPerBlock, kFilterThreads, shared_bytes, stream>>>(
      args);

  const int tiles = blocks_for(args.side, kTile);
  back_project<<<dim3(tiles, tiles, blocks_for(args.slices, kSlices)), kThreads, 0, stream>>>(args);
}
