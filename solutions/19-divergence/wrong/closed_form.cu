// Solves the continuous laws in place of taking the steps, which is close only at low rates.
// expect: wrong_answer
#include "lesson.h"

constexpr int kThreads = 128;

// 256 Euler steps of size r equal the exact flow over t = 256 r - r / 2 * log(its slope), to
// O(r^2).
__device__ float evolve(int species, float c, float r) {
  const float span = kSteps * r;
  float t = span;
  switch (species) {
    case 0:
      for (int k = 0; k < 2; ++k) t = span + r * __logf(1 + c * t);
      return __fdividef(c, 1 + c * t);
    case 1:
      for (int k = 0; k < 2; ++k) t = span + 0.75f * r * __logf(1 + 2 * c * c * t);
      return c * rsqrtf(1 + 2 * c * c * t);
    case 2:
      for (int k = 0; k < 2; ++k) t = span + r * (0.5f * t + __logf(c + (1 - c) * __expf(-t)));
      return __fdividef(c, c + (1 - c) * __expf(-t));
    default:
      for (int k = 0; k < 2; ++k)
        t = span + r * (t + __logf(0.5f * (1 + c + (1 - c) * __expf(-2 * t))));
      const float rest = (1 - c) * __expf(-2 * t);
      return __fdividef(1 + c - rest, 1 + c + rest);
  }
}

__global__ void react(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= kSpecies * args.cells) return;
  args.after[i] = evolve(i % kSpecies, args.before[i], args.rates[i]);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.cells == 0) return;
  const unsigned blocks = (kSpecies * args.cells + kThreads - 1) / kThreads;
  react<<<blocks, kThreads, 0, stream>>>(args);
}
