#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  const long long total =
      thrust::reduce(thrust::cuda::par.on(stream), args.samples, args.samples + args.n, 0LL);
  cudaMemcpyAsync(args.total, &total, sizeof total, cudaMemcpyHostToDevice, stream);
}
