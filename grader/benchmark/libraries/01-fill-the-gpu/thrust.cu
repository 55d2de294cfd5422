#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "../fastest.h"
#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), args.x, args.x + args.n, args.y, args.out,
                    fastest([a = args.a] __device__(float x, float y) { return a * x + y; }));
}
