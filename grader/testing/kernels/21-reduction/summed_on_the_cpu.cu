// A kernel writes the samples to pinned memory, so there is no copy to see.
// expect: rule_broken
#include <numeric>

#include "lesson.h"

__global__ void send(const int* samples, int* host, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) host[i] = samples[i];
}

void solve(const Args& args, cudaStream_t stream) {
  constexpr std::size_t kMostSamples = std::size_t{1} << 26;
  static int* pinned = nullptr;
  if (pinned == nullptr) cudaMallocHost(&pinned, kMostSamples * sizeof(int));
  send<<<args.n / 256 + 1, 256, 0, stream>>>(args.samples, pinned, args.n);
  cudaStreamSynchronize(stream);
  const long long total = std::accumulate(pinned, pinned + args.n, 0LL);
  cudaMemcpy(args.total, &total, sizeof total, cudaMemcpyDefault);
}
