// Hangs, but gives up after 30 s in case nothing stops it.
// expect: timeout

#include "lesson.h"

__global__ void wait_in_vain() {
  for (int milliseconds = 0; milliseconds < 30000; ++milliseconds) __nanosleep(1000000);
}

void solve(const Args&, cudaStream_t stream) { wait_in_vain<<<1, 1, 0, stream>>>(); }
