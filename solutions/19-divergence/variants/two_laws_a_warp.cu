// Each warp takes two species of 16 cells, and so runs two laws in place of four.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

__device__ float evolve(int species, float c, float r) {
  switch (species) {
    case 0:
      for (int step = 0; step < kSteps; ++step) c -= r * c * c;
      break;
    case 1:
      for (int step = 0; step < kSteps; ++step) c -= r * c * c * c;
      break;
    case 2:
      for (int step = 0; step < kSteps; ++step) c += r * c * (1 - c);
      break;
    default:
      for (int step = 0; step < kSteps; ++step) c += r * (1 - c * c);
  }
  return c;
}

__global__ void react(Args args) {
  static_assert(kThreads == 32 * kSpecies);
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int cell = warp / 2 * 16 + lane / 2;
  const int species = warp % 2 * 2 + lane % 2;
  const std::size_t i = std::size_t{blockIdx.x} * kThreads + cell * kSpecies + species;
  if (i >= kSpecies * args.cells) return;
  args.after[i] = evolve(i % kSpecies, args.before[i], args.rates[i]);
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.cells == 0) return;
  const unsigned blocks = (kSpecies * args.cells + kThreads - 1) / kThreads;
  react<<<blocks, kThreads, 0, stream>>>(args);
}
