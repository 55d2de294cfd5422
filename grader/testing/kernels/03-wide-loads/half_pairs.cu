// Adds in pairs of halves, which hold whole numbers up to 2048 exactly.
// expect: passed or too_slow
// simulator: right

#include <cuda_fp16.h>

#include "lesson.h"

__global__ void average(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const auto* pairs = reinterpret_cast<const uchar2*>(args.echoes + i * kEchoes);
  unsigned sum = kEchoes / 2;
  for (int part = 0; part < 2; ++part) {
    __half2 sums = __float2half2_rn(0);
    for (int k = 0; k < 8; ++k) {
      const uchar2 pair = pairs[part * 8 + k];
      sums = __hadd2(sums, __floats2half2_rn(pair.x, pair.y));
    }
    sum += __low2float(sums) + __high2float(sums);
  }
  args.mean[i] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) average<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
