#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kOwnBins = 2;  // Of a thread. A team of warps computes a candidate.
constexpr int kWarps = kThreads / 32;
constexpr int kWarpsPerTeam = kBins / kOwnBins / 32;
constexpr int kTeams = kWarps / kWarpsPerTeam;
constexpr int kOwnOutputs = kOwnBins * kBinLength;

// Each warp copies what its own bins need, so no warp waits for another. A stage holds, in pieces
// of 16 bytes: the samples of those bins, the kTaps samples that follow them, and the filter.
constexpr int kOwnPieces = kOwnOutputs / 4;
constexpr int kSamplePieces = 32 * kOwnPieces;
constexpr int kTapPieces = kTaps / 4;
using Stage = float4[kSamplePieces + 2 * kTapPieces];

constexpr int kCopiesTogether = 4;
constexpr int kReadsBetween = 4;  // Of pieces, between two sets of copies.

// Where a lane's copies for one candidate come from. The last copy brings both the samples after
// the bins and the filter, in different lanes.
struct Sources {
  const float* samples;
  const float* last;
};

__device__ void copy_last(Stage& stage, Sources from, int lane) {
  if (lane >= 2 * kTapPieces) return;
  __pipeline_memcpy_async(&stage[kSamplePieces + lane], from.last, sizeof(float4));
}

__device__ void copy_samples(Stage& stage, Sources from, int lane, int begin, int end) {
  for (int i = 32 * begin; i < 32 * end; i += 32) {
    __pipeline_memcpy_async(&stage[i + lane], from.samples + 4 * i, sizeof(float4));
  }
}

__device__ void unpack(float* values, float4 piece) {
  values[0] = piece.x, values[1] = piece.y, values[2] = piece.z, values[3] = piece.w;
}

// Computes this lane's bins from one stage, and starts the copies to the other.
__device__ void compute_and_refill(float* energies, const Stage& reading, Stage& filling,
                                   Sources from, int lane) {
  float taps[kTaps], samples[kOwnOutputs + kTaps];
  for (int i = 0; i < kTapPieces; ++i) {
    unpack(&taps[4 * i], reading[kSamplePieces + kTapPieces + i]);
  }
  // A read would wait behind a long run of copies, so the copies start a few at a time. The
  // compiler keeps this order, and moves the arithmetic in between.
#pragma unroll
  for (int i = 0; i < kOwnPieces + kTapPieces; ++i) {
    unpack(&samples[4 * i], reading[lane * kOwnPieces + i]);
    if (i == kReadsBetween) copy_last(filling, from, lane);
    if (i > 0 && i % kReadsBetween == 0) {
      const int end = i / kReadsBetween * kCopiesTogether;
      copy_samples(filling, from, lane, end - kCopiesTogether, min(end, kOwnPieces));
    }
  }
  __pipeline_commit();

  float sums[kOwnBins] = {};
#pragma unroll
  for (int i = 0; i < kOwnOutputs; ++i) {
    float filtered = 0;
    for (int t = 0; t < kTaps; ++t) filtered += taps[t] * samples[i + t];
    sums[i / kBinLength] += filtered * filtered;
  }
  for (int bin = 0; bin < kOwnBins; ++bin) energies[bin] = sums[bin];
}

__global__ void __launch_bounds__(kThreads, 1) search(Args args) {
  extern __shared__ Stage stages[];  // Two for each warp.
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int part = warp % kWarpsPerTeam;
  const unsigned team = blockIdx.x * kTeams + warp / kWarpsPerTeam, teams = gridDim.x * kTeams;
  const unsigned first = args.n * team / teams, end = args.n * (team + 1) / teams;
  if (first == end) return;

  const bool copies_taps = lane >= kTapPieces;
  const float* own_samples = args.samples + 4 * (part * kSamplePieces + lane);
  const float* own_last =
      copies_taps ? args.taps + 4 * (lane - kTapPieces) : own_samples + 4 * kSamplePieces;
  const auto sources_of = [&](unsigned candidate, unsigned frame) {
    return Sources{own_samples + kFrame * frame,
                   own_last + (copies_taps ? kTaps * candidate : kFrame * frame)};
  };

  Stage* reading = &stages[2 * warp];
  Stage* filling = reading + 1;
  const Sources of_first = sources_of(first, args.frames[first]);
  copy_last(*reading, of_first, lane);
  copy_samples(*reading, of_first, lane, 0, kOwnPieces);
  __pipeline_commit();

  // Past the end, the last candidate is fetched again. The loop then needs no branch.
  unsigned next = min(first + 1, end - 1);
  unsigned next_frame = args.frames[next];
  float* energies = args.energies + kBins * first + kOwnBins * (32 * part + lane);
#pragma unroll 1
  for (unsigned candidate = first; candidate < end; ++candidate, energies += kBins) {
    const Sources of_next = sources_of(next, next_frame);
    // A copy needs its address at once, so its frame is loaded a step ahead.
    next = min(next + 1, end - 1);
    next_frame = args.frames[next];

    __pipeline_wait_prior(0);
    __syncwarp();  // All lanes' copies have arrived, and all have finished the last candidate.
    compute_and_refill(energies, *reading, *filling, of_next, lane);
    Stage* const finished = reading;
    reading = filling;
    filling = finished;
  }
  __pipeline_wait_prior(0);
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  // A kernel must ask for more than 48 KiB of shared memory.
  constexpr int kBytes = 2 * kWarps * sizeof(Stage);
  cudaFuncSetAttribute(search, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  search<<<multiprocessors, kThreads, kBytes, stream>>>(args);
}
