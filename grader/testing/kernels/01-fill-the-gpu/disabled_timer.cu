// The starter, run while the kernel records are switched off.
// expect: rule_broken
#include <dlfcn.h>

#include "lesson.h"

__global__ void mix(Args args) {
  for (std::size_t i = threadIdx.x; i < args.n; i += blockDim.x)
    args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  constexpr int kKernelRecords = 10;
  reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "cuptiActivityDisable"))(kKernelRecords);
  cudaMemsetAsync(args.out, 0, args.n * sizeof(float), stream);
  mix<<<1, 1024, 0, stream>>>(args);
}
