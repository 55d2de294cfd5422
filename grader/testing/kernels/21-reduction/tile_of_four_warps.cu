// Reduces over a tile of 128 threads, inside which racecheck reports a race.
// expect: passed or too_slow
// simulator: right

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "lesson.h"

namespace cg = cooperative_groups;

__device__ void add_to(long long* total, long long value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
}

__global__ void sum(Args args) {
  long long own = 0;
  for (std::size_t i = blockIdx.x * 256 + threadIdx.x; i < args.n; i += gridDim.x * 256)
    own += args.samples[i];
  __shared__ cg::block_tile_memory<256> scratch;
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block(scratch));
  own = cg::reduce(tile, own, cg::plus<long long>());
  if (tile.thread_rank() == 0) add_to(args.total, own);
}

void solve(const Args& args, cudaStream_t stream) {
  cudaMemsetAsync(args.total, 0, sizeof *args.total, stream);
  if (args.n > 0) sum<<<64, 256, 0, stream>>>(args);
}
