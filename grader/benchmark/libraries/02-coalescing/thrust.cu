#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  thrust::transform(thrust::cuda::par_nosync.on(stream), args.in_phase, args.in_phase + args.n,
                    args.quadrature, args.power, [gain = args.gain] __device__(float re, float im) {
                      return gain * (re * re + im * im);
                    });
}
