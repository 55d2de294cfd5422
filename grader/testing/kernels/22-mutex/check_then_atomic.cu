// Reads a shared minimum atomically, and updates it only where that could lower it.
// expect: passed or too_slow
// simulator: right

#include <cuda/atomic>

#include "lesson.h"

using Key = unsigned long long;

__global__ void find_best(Args args) {
  __shared__ Key block_best;
  if (threadIdx.x == 0) block_best = ~0ULL;
  __syncthreads();

  Key own = ~0ULL;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own = min(own, Key{args.misfits[i]} << 32 | i);
  for (int distance = 16; distance > 0; distance /= 2)
    own = min(own, __shfl_xor_sync(~0U, own, distance));

  const cuda::atomic_ref<Key, cuda::thread_scope_block> best(block_best);
  if (threadIdx.x % 32 == 0 && own < best.load(cuda::memory_order_relaxed))
    best.fetch_min(own, cuda::memory_order_relaxed);
  __syncthreads();
  if (threadIdx.x == 0) atomicMin(reinterpret_cast<Key*>(args.best), block_best);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.best, 0xff, sizeof *args.best, stream);
  if (args.n > 0) find_best<<<64, 256, 0, stream>>>(args);
}
