// No branch, and so every lane calculates all four laws, which is what the warp did before.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 128;

__device__ float evolve(int species, float c, float r) {
  for (int step = 0; step < kSteps; ++step) {
    const float changes[] = {-r * c * c, -r * c * c * c, r * c * (1 - c), r * (1 - c * c)};
    c += species == 0   ? changes[0]
         : species == 1 ? changes[1]
         : species == 2 ? changes[2]
                        : changes[3];
  }
  return c;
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
