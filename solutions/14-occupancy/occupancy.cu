#include <cuda_pipeline.h>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kMostFrames = 2;  // In one block.

// Four symbols at a time. A block's frames share each load of the order.
__global__ void deinterleave(Args args, unsigned frames_per_block) {
  extern __shared__ float4 tile[];
  const int quads = args.length / 4;
  const unsigned first = blockIdx.x * frames_per_block;
  const int frames = min(frames_per_block, args.frames - first);
  const auto* received = reinterpret_cast<const float4*>(args.received) + first * quads;
  auto* sorted = reinterpret_cast<float4*>(args.sorted) + first * quads;

  // A thread does not wait for one of these copies before it starts the next.
#pragma unroll 1
  for (int k = threadIdx.x; k < frames * quads; k += kThreads)
    __pipeline_memcpy_async(tile + k, received + k, sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

#pragma unroll 1
  for (int k = threadIdx.x; k < quads; k += kThreads) {
    const int4 from = reinterpret_cast<const int4*>(args.order)[k];
    for (int f = 0; f < kMostFrames && f < frames; ++f) {
      const auto* frame = reinterpret_cast<const float*>(tile + f * quads);
      sorted[f * quads + k] = {frame[from.x], frame[from.y], frame[from.z], frame[from.w]};
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  const unsigned frames_per_block = kMostFrames * args.length <= kLongestFrame ? kMostFrames : 1;
  const unsigned blocks = (args.frames + frames_per_block - 1) / frames_per_block;
  const std::size_t bytes = frames_per_block * args.length * sizeof(float);
  deinterleave<<<blocks, kThreads, bytes, stream>>>(args, frames_per_block);
}
