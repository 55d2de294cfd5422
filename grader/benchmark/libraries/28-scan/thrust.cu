#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::inclusive_scan(thrust::cuda::par_nosync.on(stream), args.values, args.values + args.n,
                         args.sums);
}
