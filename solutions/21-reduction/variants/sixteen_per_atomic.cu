// Each thread adds up 16 samples first, which leaves millions of atomics on one address.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kSamplesPerBlock = 16 * kThreads;

// CUDA adds 64-bit integers atomically only as unsigned, which gives the same bits.
__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum_samples(const int* samples, long long* total, std::size_t n) {
  const std::size_t first = std::size_t{blockIdx.x} * kSamplesPerBlock;
  long long sum = 0;
  for (int k = threadIdx.x; k < kSamplesPerBlock; k += kThreads) {
    if (first + k < n) sum += samples[first + k];
  }
  add_to(total, sum);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n == 0) return;
  const unsigned blocks = (args.n + kSamplesPerBlock - 1) / kSamplesPerBlock;
  sum_samples<<<blocks, kThreads, 0, stream>>>(args.samples, args.total, args.n);
}
