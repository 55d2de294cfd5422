#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), args.samples, args.samples + args.n,
                    args.bent, [terms = args.coefficients] __device__(float x) {
                      float value = __ldg(terms);
                      for (int k = 1; k < kTerms; ++k) value = value * x + __ldg(terms + k);
                      return value;
                    });
}
