#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kBinsPerThread = sizeof(uint4);
constexpr int kBinsPerBlock = kThreads * kBinsPerThread;

// The sums of a word's four bytes. Two share a register, since 16 echoes need only 12 bits.
struct FourSums {
  static constexpr unsigned kEvenBytes = 0x00ff00ff;
  unsigned even = 0x00010001 * (kSweeps / 2);
  unsigned odd = even;

  __device__ void add(unsigned word) {
    even += word & kEvenBytes;
    odd += (word >> 8) & kEvenBytes;
  }
  __device__ unsigned means() const {
    return ((even / kSweeps) & kEvenBytes) | ((odd / kSweeps) & kEvenBytes) << 8;
  }
};

__global__ void average_sweeps(Args args) {
  const std::size_t first = kBinsPerThread * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first >= args.n) return;

  FourSums x, y, z, w;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const uint4 echoes = *reinterpret_cast<const uint4*>(args.echoes + sweep * args.pitch + first);
    x.add(echoes.x);
    y.add(echoes.y);
    z.add(echoes.z);
    w.add(echoes.w);
  }

  const uint4 means{x.means(), y.means(), z.means(), w.means()};
  if (first + kBinsPerThread <= args.n) {
    *reinterpret_cast<uint4*>(args.mean + first) = means;
  } else {
    const unsigned words[] = {means.x, means.y, means.z, means.w};
    for (int k = 0; k < kBinsPerThread; ++k) {
      if (first + k < args.n) args.mean[first + k] = words[k / 4] >> (8 * (k % 4));
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kBinsPerBlock - 1) / kBinsPerBlock;
  average_sweeps<<<blocks, kThreads, 0, stream>>>(args);
}
