// Thrust allocates, and brings the total to the host, from where it is copied back.
// expect: passed
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t) {
  const long long total = thrust::reduce(thrust::device, args.samples, args.samples + args.n, 0LL);
  cudaMemcpy(args.total, &total, sizeof total, cudaMemcpyDefault);
}
