#include <thrust/execution_policy.h>
#include <thrust/extrema.h>

#include "lesson.h"

void solve(const Args& args, cudaStream_t stream) {
  if (args.n == 0) {
    cudaMemsetAsync(args.best, 0xff, sizeof *args.best, stream);
    return;
  }
  const unsigned* best =
      thrust::min_element(thrust::cuda::par.on(stream), args.misfits, args.misfits + args.n);
  const unsigned index = best - args.misfits;
  cudaMemcpyAsync(&args.best->index, &index, sizeof index, cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(&args.best->misfit, best, sizeof *best, cudaMemcpyDeviceToDevice, stream);
}
