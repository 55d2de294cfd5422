// Keeps the texture, and uses each fetch for four results: 5 fetches a result in place of 17.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 256;

__global__ void detect_onsets(cudaTextureObject_t samples, float* change, int n) {
  const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (first >= n) return;
  float window[4 + kLags];
  for (int k = 0; k < 4 + kLags; ++k) window[k] = tex1Dfetch<float>(samples, first + k);
  float sums[4] = {};
  for (int j = 0; j < 4; ++j) {
    for (int lag = 1; lag <= kLags; ++lag) sums[j] += fabsf(window[j + lag] - window[j]);
  }
  if (first + 4 <= n) {
    *reinterpret_cast<float4*>(change + first) = {sums[0], sums[1], sums[2], sums[3]};
  } else {
    for (int j = 0; j < 3; ++j) {
      if (first + j < n) change[first + j] = sums[j];
    }
  }
}

cudaTextureObject_t texture_over(const float* values, std::size_t count) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {const_cast<float*>(values), cudaCreateChannelDesc<float>(),
                         count * sizeof(float)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) return;
  const cudaTextureObject_t samples = texture_over(args.samples, args.n + kLags);
  const unsigned blocks = (args.n + 4 * kThreads - 1) / (4 * kThreads);
  detect_onsets<<<blocks, kThreads, 0, stream>>>(samples, args.change, args.n);
  cudaStreamSynchronize(stream);  // The texture must outlive the kernel.
  cudaDestroyTextureObject(samples);
}
