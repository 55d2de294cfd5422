#include "lesson.h"

constexpr int kThreads = 64;

// Four symbols at a time. Small blocks have few warps to wait for at the barrier.
__global__ void deinterleave(Args args) {
  extern __shared__ float4 quads[];
  const auto* frame = reinterpret_cast<const float*>(quads);
  const std::size_t start = std::size_t{blockIdx.x} * args.length;
  const auto* received = reinterpret_cast<const float4*>(args.received + start);
  auto* sorted = reinterpret_cast<float4*>(args.sorted + start);

  for (int k = threadIdx.x; k < args.length / 4; k += kThreads) quads[k] = received[k];
  __syncthreads();
  for (int k = threadIdx.x; k < args.length / 4; k += kThreads) {
    const int4 from = reinterpret_cast<const int4*>(args.order)[k];
    sorted[k] = {frame[from.x], frame[from.y], frame[from.z], frame[from.w]};
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.frames == 0) return;
  deinterleave<<<args.frames, kThreads, args.length * sizeof(float), stream>>>(args);
}
