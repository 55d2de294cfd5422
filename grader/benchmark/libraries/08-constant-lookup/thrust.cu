#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), args.codes, args.codes + args.n,
                    args.mixed, [levels = args.levels] __device__(uchar4 c) {
                      return __ldg(levels + c.x) + __ldg(levels + c.y) + __ldg(levels + c.z) +
                             __ldg(levels + c.w);
                    });
}
