// Prints from the device, and megabytes with NULs and escapes from the host.
// expect: passed
#include <cstdio>

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i == 0) printf("from the device, n = %d\n", static_cast<int>(args.n));
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
  if (args.n == 0) return;
  for (int line = 0; line < 100000; ++line)
    std::printf("from the host %c\x1b[2J\xff %d\n", 0, line);
}
