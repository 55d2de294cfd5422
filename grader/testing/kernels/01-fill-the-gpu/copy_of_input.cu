// Copies an input.
// expect: wrong_answer

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  cudaMemcpyAsync(args.out, args.y, args.n * sizeof(float), cudaMemcpyDefault, stream);
}
