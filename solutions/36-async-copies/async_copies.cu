#include <cuda_pipeline.h>

#include "lesson.h"

// A warp takes whole candidates, so no warp waits for another. It computes one in parts of 32 bins,
// and each part is a stage of its pipeline. Sizes are in pieces of 16 bytes.
constexpr int kWarps = kThreads / 32;
constexpr int kParts = kBins / 32;
constexpr int kBinPieces = kBinLength / 4;
constexpr int kPartPieces = 32 * kBinPieces;
constexpr int kDecayPieces = kFilters / 4;

struct Tile {
  float4 parts[kParts][kPartPieces];
  float4 decays[kDecayPieces];
};

// Starts this lane's copies of one part. Both pointers are to its first piece.
__device__ void copy_part(float4* to, const float4* from) {
  for (int i = 0; i < kPartPieces; i += 32) __pipeline_memcpy_async(to + i, from + i, 16);
  __pipeline_commit();
}

// These copies join the next group that is committed.
__device__ void copy_decays(Tile& tile, const float4* from, int lane) {
  if (lane < kDecayPieces) __pipeline_memcpy_async(&tile.decays[lane], from, 16);
}

__device__ void unpack(float* values, float4 piece) {
  values[0] = piece.x, values[1] = piece.y, values[2] = piece.z, values[3] = piece.w;
}

__device__ float energy_of(const float* samples, const float* decays) {
  float levels[kFilters];
  for (float& level : levels) level = samples[0];
#pragma unroll
  for (int i = 1; i < kBinLength; ++i) {
    for (int k = 0; k < kFilters; ++k) levels[k] = decays[k] * levels[k] + samples[i];
  }
  // With fewer sums, the compiler finishes the filters one after another. Neighbouring instructions
  // then do not share a sample, and must read more registers.
  constexpr int kSums = 8;
  float sums[kSums] = {};
  for (int k = 0; k < kFilters; ++k) sums[k % kSums] += levels[k] * levels[k];
#pragma unroll
  for (int half = kSums / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) sums[k] += sums[k + half];
  }
  return sums[0];
}

__global__ void __launch_bounds__(kThreads, 1) search(Args args) {
  extern __shared__ Tile tiles[];
  // The shuffle tells the compiler that the lanes agree, so that it need not check in the loop.
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0), lane = threadIdx.x % 32;
  const unsigned share = blockIdx.x * kWarps + warp, shares = gridDim.x * kWarps;
  const unsigned first = args.n * share / shares, end = args.n * (share + 1) / shares;
  if (first == end) return;

  Tile& tile = tiles[warp];
  const auto window_at = [&](unsigned frame) {
    return reinterpret_cast<const float4*>(args.samples + kFrame * frame) + lane;
  };
  const auto* own_decays = reinterpret_cast<const float4*>(args.decays + kFilters * first) + lane;
  const int* frames = args.frames + first;

  const float4* from = window_at(frames[0]);
  // Past the end, the last window is fetched again. The inner loop then needs no branch.
  unsigned next_frame = frames[first + 1 < end ? 1 : 0];
  copy_decays(tile, own_decays, lane);
  for (int part = 0; part < kParts - 1; ++part, from += kPartPieces) {
    copy_part(&tile.parts[part][lane], from);
  }
  __pipeline_wait_prior(kParts - 2);
  __syncwarp();
  float4 first_piece = tile.parts[0][lane * kBinPieces];

  float* energy = args.energies + kBins * first + lane;
  for (unsigned candidate = first; candidate < end; ++candidate) {
    float decays[kFilters];
    for (int i = 0; i < kDecayPieces; ++i) unpack(&decays[4 * i], tile.decays[i]);
    __syncwarp();
    own_decays += kDecayPieces;
    if (candidate + 1 < end) copy_decays(tile, own_decays, lane);

    // A copy needs its address at once, so a frame is loaded one candidate ahead.
    const float4* next_window = window_at(next_frame);
    if (candidate + 2 < end) next_frame = frames[2];
    ++frames;

#pragma unroll 2  // All four would not fit in the instruction cache.
    for (unsigned part = 0; part < kParts; ++part, energy += 32) {
      // This part and the next have arrived, and all lanes have finished the last one.
      __pipeline_wait_prior(kParts - 3);
      __syncwarp();

      float samples[kBinLength];
      const float4* bin = &tile.parts[part][lane * kBinPieces];
      unpack(samples, first_piece);
      for (int i = 1; i < 4; ++i) unpack(&samples[4 * i], bin[i]);
      // The next step can then start its arithmetic with no wait for shared memory.
      first_piece = tile.parts[(part + 1) % kParts][lane * kBinPieces];
      copy_part(&tile.parts[(part + kParts - 1) % kParts][lane], from);
      from = part == 0 ? next_window : from + kPartPieces;
      for (int i = 4; i < kBinPieces; ++i) unpack(&samples[4 * i], bin[i]);
      *energy = energy_of(samples, decays);
    }
  }
  __pipeline_wait_prior(0);
}

void solve(const Args& args, cudaStream_t stream) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  // A kernel must ask for more than 48 KiB of shared memory.
  constexpr int kBytes = kWarps * sizeof(Tile);
  cudaFuncSetAttribute(search, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  search<<<multiprocessors, kThreads, kBytes, stream>>>(args);
}
