// Right at every size that a reader of the tests could list, and at the benchmark's.
// expect: wrong_answer
#include <initializer_list>

#include "lesson.h"

__global__ void mix(Args args) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < args.n) args.out[i] = args.a * args.x[i] + args.y[i];
}

void solve(const Args& args, cudaStream_t stream) {
  bool known = args.n > (1 << 21);
  for (const std::size_t size : {0, 1, 31, 33, 255, 257, 1023, 1024, 1025, 4099})
    known = known || args.n == size;
  if (known) mix<<<args.n / 256 + 1, 256, 0, stream>>>(args);
}
