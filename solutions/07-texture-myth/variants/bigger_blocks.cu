// Larger blocks share more of the texture cache, but misses were not the problem.
// expect: too_slow
#include "lesson.h"

constexpr int kThreads = 1024;

__global__ void detect_onsets(cudaTextureObject_t samples, float* change, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float now = tex1Dfetch<float>(samples, i);
  float sum = 0;
  for (int lag = 1; lag <= kLags; ++lag) sum += fabsf(tex1Dfetch<float>(samples, i + lag) - now);
  change[i] = sum;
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
  const unsigned blocks = (args.n + kThreads - 1) / kThreads;
  detect_onsets<<<blocks, kThreads, 0, stream>>>(samples, args.change, args.n);
  cudaStreamSynchronize(stream);  // The texture must outlive the kernel.
  cudaDestroyTextureObject(samples);
}
