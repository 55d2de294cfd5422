// Writes far outside every buffer.
// expect: runtime_error

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  args.out[i + (std::size_t{1} << 40)] = 0;
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
