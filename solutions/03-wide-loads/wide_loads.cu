#include <initializer_list>

#include "lesson.h"

constexpr int kThreads = 256;

// A dot product with four ones adds up a word's bytes, with no unpacking.
__device__ unsigned add_bytes(uint4 words, unsigned sum) {
  for (const unsigned word : {words.x, words.y, words.z, words.w})
    sum = __dp4a(word, 0x01010101U, sum);
  return sum;
}

__global__ void average_echoes(Args args) {
  const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (bin >= args.n) return;
  const auto* packets = reinterpret_cast<const uint4*>(args.echoes + bin * kEchoes);
  unsigned sum = kEchoes / 2;
  for (int k = 0; k < kEchoes / 16; ++k) sum = add_bytes(packets[k], sum);
  args.mean[bin] = sum / kEchoes;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  average_echoes<<<blocks, kThreads, 0, stream>>>(args);
}
