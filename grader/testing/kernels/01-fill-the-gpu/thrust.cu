// Leaves it to Thrust.
// expect: passed
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t) {
  const float a = args.a;
  thrust::transform(thrust::device, args.x, args.x + args.n, args.y, args.out,
                    [a] __host__ __device__(float x, float y) { return a * x + y; });
}
