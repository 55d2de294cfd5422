#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::for_each_n(
      thrust::cuda::par_nosync.on(stream), thrust::counting_iterator<int>(0), args.n,
      [args] __device__(int i) { args.out[i] = args.a * __ldg(args.x + i) + __ldg(args.y + i); });
}
