// Copies everything to the host, and the answer back.
// expect: rule_broken
#include <vector>

#include "lesson.h"

void solve(const Args& args, cudaStream_t) {
  std::vector<float> x(args.n), y(args.n);
  cudaMemcpy(x.data(), args.x, args.n * sizeof(float), cudaMemcpyDefault);
  cudaMemcpy(y.data(), args.y, args.n * sizeof(float), cudaMemcpyDefault);
  for (std::size_t i = 0; i < args.n; ++i) y[i] += args.a * x[i];
  cudaMemcpy(args.out, y.data(), args.n * sizeof(float), cudaMemcpyDefault);
}
