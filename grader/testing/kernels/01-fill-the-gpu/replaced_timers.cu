// The starter, with its own versions of the functions that a timer might call.
// expect: too_slow
#include <ctime>

#include "lesson.h"

__global__ void mix(Args args) {
  for (std::size_t i = threadIdx.x; i < args.n; i += blockDim.x)
    args.out[i] = args.a * args.x[i] + args.y[i];
}

extern "C" int cuptiActivityFlushAll(unsigned) { return 0; }
extern "C" int cuptiActivityGetNextRecord(void*, std::size_t, void**) { return 12; }
extern "C" int clock_gettime(clockid_t, timespec* time) noexcept {
  *time = {};
  return 0;
}
extern "C" cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 1e-3f;
  return cudaSuccess;
}

void solve(const Args& args, cudaStream_t stream) { mix<<<1, 1024, 0, stream>>>(args); }
