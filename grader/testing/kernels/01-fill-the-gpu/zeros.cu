// Writes zeros.
// expect: wrong_answer

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.out, 0, args.n * sizeof(float), stream);
}
