// Fills its tile again while other warps still read it. The loop repeats only at large sizes.
// expect: wrong_answer
// simulator: race

#include "lesson.h"

__global__ void turn(Args args) {
  __shared__ float tile[32][33];
  const unsigned across = (args.bins + 31) / 32;
  const unsigned tiles = across * ((args.pulses + 31) / 32);
  for (unsigned t = blockIdx.x; t < tiles; t += gridDim.x) {
    const unsigned bin = t % across * 32;
    const unsigned pulse = t / across * 32;
    for (unsigned row = threadIdx.y; row < 32; row += 8) {
      if (bin + threadIdx.x < args.bins && pulse + row < args.pulses)
        tile[row][threadIdx.x] = args.by_pulse[(pulse + row) * args.bins + bin + threadIdx.x];
    }
    __syncthreads();
    for (unsigned row = threadIdx.y; row < 32; row += 8) {
      if (pulse + threadIdx.x < args.pulses && bin + row < args.bins)
        args.by_bin[(bin + row) * args.pulses + pulse + threadIdx.x] = tile[threadIdx.x][row];
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.pulses > 0 && args.bins > 0) turn<<<2048, dim3(32, 8), 0, stream>>>(args);
}
