#include "lesson.h"

constexpr int kThreads = 128;

// A thread takes a whole cell: no branch, wide loads, and four independent chains. Each law is
// scaled to remove its rate, which leaves seven instructions a step for the four.
__global__ void react(Args args) {
  const std::size_t cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (cell >= args.cells) return;
  const float4 c = reinterpret_cast<const float4*>(args.before)[cell];
  const float4 r = reinterpret_cast<const float4*>(args.rates)[cell];

  const float inverse_root = rsqrtf(r.y);
  const float squared_rate = r.w * r.w;
  float pairing = r.x * c.x;
  float in_threes = r.y * inverse_root * c.y;
  float catalysed = r.z * c.z;
  float dissolving = r.w * c.w;
#pragma unroll 64
  for (int step = 0; step < kSteps; ++step) {
    pairing -= pairing * pairing;
    in_threes -= in_threes * (in_threes * in_threes);
    catalysed += catalysed * (r.z - catalysed);
    dissolving += fmaf(-dissolving, dissolving, squared_rate);
  }
  reinterpret_cast<float4*>(args.after)[cell] = {__fdividef(pairing, r.x), in_threes * inverse_root,
                                                 __fdividef(catalysed, r.z),
                                                 __fdividef(dissolving, r.w)};
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.cells == 0) return;
  const unsigned blocks = (args.cells + kThreads - 1) / kThreads;
  react<<<blocks, kThreads, 0, stream>>>(args);
}
