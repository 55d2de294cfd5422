#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "lesson.h"

// With cuda::proclaim_copyable_arguments, CUDA 13.0's Thrust uses bulk copies, and is slower: 192
// us against 123 us on an H200.
void solve(const Args& args, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), args.x, args.x + args.n, args.y, args.out,
                    [a = args.a] __device__(float x, float y) { return a * x + y; });
}
