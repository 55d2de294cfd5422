#include "lesson.h"

__global__ void add_to(Args args, int* sum) {
  atomicAdd(sum, own_sample(args));  // named by sum_in_fresh_memory sum_in_the_output
}
// uninitialised: memory from cudaMalloc
CASE(sum_in_fresh_memory) {
  int* sum = scratch(1);
  run(add_to, args, stream, sum);
  cudaMemcpyAsync(args.total, sum, sizeof(int), cudaMemcpyDeviceToDevice, stream);
}
// uninitialised: an output
CASE(sum_in_the_output) { add_to<<<blocks_for(args), kThreads, 0, stream>>>(args, args.total); }

__global__ void keep_least(Args args, int* least) {
  atomicMin(reinterpret_cast<unsigned*>(least), own_sample(args) + 1);  // named by fresh_minimum
  if (own_index() == 0) *args.total = atomicOr(least, 0);
}
// uninitialised: memory from cudaMalloc
CASE(fresh_minimum) { run(keep_least, args, stream, scratch(1)); }

enum class Tail { added, selected, multiplied, multiplied_as_real, masked, subtracted, rooted };

// The last block's tile has a tail that nothing writes.
template <Tail Use>
__global__ void use_the_tail(Args args) {
  __shared__ int tile[kThreads];
  const bool is_inside = own_index() < args.n;
  if (is_inside) tile[threadIdx.x] = args.in[own_index()];
  __syncthreads();
  volatile int* view = tile;
  int value = view[threadIdx.x];  // named by tail_is_added
  // The compiler must not see which of 0 and 1 this is.
  int weight = is_inside;
  asm volatile("" : "+r"(weight));
  if (Use == Tail::selected) value = weight != 0 ? value : 0;
  if (Use == Tail::multiplied) value *= weight;
  if (Use == Tail::multiplied_as_real) value = static_cast<float>(value) * weight;
  if (Use == Tail::masked) value &= -weight;
  if (Use == Tail::subtracted) value -= (1 - weight) * view[threadIdx.x];
  if (Use == Tail::rooted) value = lrint(cbrt(pow(value, 3.0))) * weight;
  atomicAdd(args.total, value);
}
// uninitialised: shared memory
CASE(tail_is_added) { run(use_the_tail<Tail::added>, args, stream); }
// right
CASE(tail_is_not_selected) { run(use_the_tail<Tail::selected>, args, stream); }
// right
CASE(tail_times_zero) { run(use_the_tail<Tail::multiplied>, args, stream); }
// right
CASE(tail_times_a_real_zero) { run(use_the_tail<Tail::multiplied_as_real>, args, stream); }
// right
CASE(tail_is_masked) { run(use_the_tail<Tail::masked>, args, stream); }
// right
CASE(tail_less_itself) { run(use_the_tail<Tail::subtracted>, args, stream); }
// right
CASE(tail_steers_the_maths_library) { run(use_the_tail<Tail::rooted>, args, stream); }

// Only the first byte of each word is written, and whole words are moved.
__global__ void move_padding(Args args, int* words, int shift) {
  __shared__ int tile[kThreads];
  *reinterpret_cast<volatile char*>(&words[own_index()]) = own_sample(args);
  tile[threadIdx.x] = *static_cast<volatile int*>(&words[own_index()]);  // named by padding_is_used
  __syncthreads();
  atomicAdd(args.total, __shfl_xor_sync(kAll, tile[threadIdx.x ^ 64], 1) >> shift & 0xff);
}
// right
CASE(padding_is_moved) { run(move_padding, args, stream, scratch(blocks_for(args) * kThreads), 0); }
// uninitialised: memory from cudaMalloc
CASE(padding_is_used) { run(move_padding, args, stream, scratch(blocks_for(args) * kThreads), 1); }

__global__ void look_up(Args args, int* indices, int mask) {
  const int index = indices[own_index()] & mask;  // named by fresh_index
  const int found = static_cast<const volatile int*>(args.in)[index];
  atomicAdd(args.total, own_index() < 0 ? found : own_sample(args));
}
// uninitialised: an address depends
CASE(fresh_index) { run(look_up, args, stream, scratch(blocks_for(args) * kThreads), -1); }
// right
CASE(fresh_index_within_bounds) {
  run(look_up, args, stream, scratch(blocks_for(args) * kThreads), 255);
}

__global__ void add_unless_done(Args args, int* done) {
  if (*done != 0) return;  // named by fresh_flag
  atomicAdd(args.total, own_sample(args));
}
// uninitialised: memory from cudaMalloc
CASE(fresh_flag) { run(add_unless_done, args, stream, scratch(1)); }

__global__ void count_blocks(Args args, int* sums, int* count) {
  const int sum = block_sum(own_sample(args));
  if (threadIdx.x != 0) return;
  sums[blockIdx.x] = sum;
  __threadfence();
  if (atomicAdd(count, 1) != gridDim.x - 1) return;  // named by fresh_counter
  for (int k = 0; k < gridDim.x; ++k) *args.total += sums[k];
}
// uninitialised: memory from cudaMalloc
CASE(fresh_counter) { run(count_blocks, args, stream, scratch(blocks_for(args)), scratch(1)); }

__global__ void use_the_heap(Args args, int written) {
  auto* own = static_cast<volatile int*>(malloc(2 * sizeof(int)));
  own[written] = own_sample(args);
  atomicAdd(args.total, own[1]);  // named by fresh_heap
  free(const_cast<int*>(own));
}
// right
CASE(heap) { run(use_the_heap, args, stream, 1); }
// uninitialised: memory from malloc
CASE(fresh_heap) { run(use_the_heap, args, stream, 0); }

__global__ void count_locally(Args args, int cleared) {
  int counts[10];
  for (int value = 0; value < cleared; ++value) counts[value] = 0;
  const int sample = own_sample(args);
  atomicAdd(args.total, sample * ++counts[sample]);  // named by fresh_local_array
}
// right
CASE(local_array) { run(count_locally, args, stream, 10); }
// uninitialised: a local array
CASE(fresh_local_array) { run(count_locally, args, stream, 9); }

template <bool DropsStrangers>
__global__ void shuffle_after_return(Args args) {
  const unsigned inside = __ballot_sync(kAll, own_index() < args.n);
  if (own_index() >= args.n) return;
  int sum = args.in[own_index()];
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(inside, sum, distance);  // named by shuffle_from_returned
    sum += DropsStrangers && own_index() + distance >= args.n ? 0 : other;
  }
  if (threadIdx.x % 32 == 0) atomicAdd(args.total, sum);
}
// right
CASE(shuffle_from_returned_is_dropped) { run(shuffle_after_return<true>, args, stream); }
// uninitialised: a shuffle from a lane
CASE(shuffle_from_returned) { run(shuffle_after_return<false>, args, stream); }

// The upper lanes of the last step take values from outside the mask, which never reach lane 0.
__global__ void shuffle_among_few(Args args, int first_distance) {
  __shared__ int sums[kWarps];
  const int own = warp_sum(own_sample(args));
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= kWarps) return;
  int sum = sums[threadIdx.x];
  for (int distance = first_distance; distance > 0; distance /= 2) {
    sum += __shfl_down_sync((1 << kWarps) - 1, sum, distance);  // named by shuffle_past_the_mask
  }
  if (threadIdx.x == 0) atomicAdd(args.total, sum);
}
// right
CASE(shuffle_within_the_mask) { run(shuffle_among_few, args, stream, kWarps / 2); }
// uninitialised: a shuffle from a lane
CASE(shuffle_past_the_mask) { run(shuffle_among_few, args, stream, 16); }
