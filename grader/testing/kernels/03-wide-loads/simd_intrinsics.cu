// Adds with the intrinsics for packed bytes and half-words.
// expect: passed or too_slow
// simulator: right

#include <initializer_list>

#include "lesson.h"

__global__ void average(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= args.n) return;
  const auto* words = reinterpret_cast<const uint4*>(args.echoes + i * kEchoes);
  const uint4 first = __ldg(words);
  const uint4 second = __ldg(words + 1);
  unsigned sum = kEchoes / 2;
  for (const unsigned word : {first.x, first.y, first.z, first.w}) sum += __vsadu4(word, 0);
  unsigned pair = 0;
  for (const unsigned word : {second.x, second.y, second.z, second.w})
    pair = __vadd2(pair, __vadd2(__byte_perm(word, 0, 0x4240), __byte_perm(word, 0, 0x4341)));
  args.mean[i] = (sum + (pair & 0xffff) + (pair >> 16)) / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n > 0) average<<<(args.n + 255) / 256, 256, 0, stream>>>(args);
}
