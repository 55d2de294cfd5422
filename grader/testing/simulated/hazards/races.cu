#include "lesson.h"

__global__ void plain_add(Args args) {
  const int sum = block_sum(own_sample(args));
  if (threadIdx.x == 0) *args.total += sum;  // named by plain_add_by_each_block
}
// race: on global memory
CASE(plain_add_by_each_block) { run(plain_add, args, stream); }

template <bool IsFirst>
__global__ void clear_and_add(Args args) {
  const bool clears = blockIdx.x == (IsFirst ? 0 : gridDim.x - 1) && threadIdx.x == 0;
  if (clears) *args.total = 0;  // named by first_block_clears last_block_clears
  const int sum = block_sum(own_sample(args));
  if (threadIdx.x == 0)
    atomicAdd(args.total, sum);  // named by first_block_clears last_block_clears
}
// race: on global memory
CASE(first_block_clears) { clear_and_add<true><<<blocks_for(args), kThreads, 0, stream>>>(args); }
// race: on global memory
CASE(last_block_clears) { clear_and_add<false><<<blocks_for(args), kThreads, 0, stream>>>(args); }

enum class Fence { none, block, device, before_barrier };

template <Fence How>
__global__ void last_block_sums(Args args, int* sums, int* count) {
  __shared__ bool is_last;
  const int sum = block_sum(own_sample(args));
  const int storer = How == Fence::before_barrier ? kThreads - 1 : 0;
  if (threadIdx.x == storer) sums[blockIdx.x] = sum;  // named by last_block_with_no_fence
  if (How == Fence::block) __threadfence_block();
  if (How >= Fence::device) __threadfence();
  if (How == Fence::before_barrier) __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(count, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  for (int k = threadIdx.x; k < gridDim.x; k += kThreads) {
    atomicAdd(args.total, sums[k]);  // named by last_block_with_no_fence
  }
  if (threadIdx.x == 77) *count = 0;
}
template <Fence How>
void run_last_block(const Args& args, cudaStream_t stream) {
  run(last_block_sums<How>, args, stream, scratch(blocks_for(args)), zeros(1, stream));
}
// right
CASE(last_block) { run_last_block<Fence::device>(args, stream); }
// right
CASE(last_block_fenced_by_another_warp) { run_last_block<Fence::before_barrier>(args, stream); }
// race: on global memory
CASE(last_block_with_no_fence) { run_last_block<Fence::none>(args, stream); }
// race: on global memory
CASE(last_block_with_a_block_fence) { run_last_block<Fence::block>(args, stream); }
// right
CASE(last_of_very_many_blocks) {
  cudaMemsetAsync(args.total, 0, sizeof(int), stream);
  last_block_sums<Fence::device>
      <<<500, kThreads, 0, stream>>>(args, scratch(500), zeros(1, stream));
}

template <bool Fences, bool OpensPlainly>
__global__ void add_under_lock(Args args, int* lock) {
  const int sample = own_sample(args);
  while (atomicCAS(lock, 0, 1) != 0) continue;
  if (Fences) __threadfence();
  *args.total += sample;
  if (Fences) __threadfence();
  if (OpensPlainly) {
    *lock = 0;
  } else {
    atomicExch(lock, 0);
  }
}
// right
CASE(lock) { run(add_under_lock<true, false>, args, stream, zeros(1, stream)); }
// right
CASE(lock_opened_by_a_store) { run(add_under_lock<true, true>, args, stream, zeros(1, stream)); }
// race: on global memory
CASE(lock_with_no_fence) { run(add_under_lock<false, false>, args, stream, zeros(1, stream)); }

template <bool Fences>
__global__ void add_volatile_under_lock(Args args, int* lock) {
  const int sample = own_sample(args);
  while (atomicCAS(lock, 0, 1) != 0) continue;
  volatile auto* total = args.total;
  *total = *total + sample;
  if (Fences) __threadfence();
  atomicExch(lock, 0);
}
// right
CASE(volatile_under_lock) { run(add_volatile_under_lock<true>, args, stream, zeros(1, stream)); }
// race: before the lock is opened
CASE(volatile_under_lock_with_no_fence) {
  run(add_volatile_under_lock<false>, args, stream, zeros(1, stream));
}

__global__ void keep_lock(Args, int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // named by lock_never_opened
}
// endless: a loop never ends
CASE(lock_never_opened) { run(keep_lock, args, stream, zeros(1, stream)); }

// Each block waits for the one after it, which has not started.
__global__ void look_ahead(Args args, int* sums, int* flags) {
  int sum = block_sum(own_sample(args));
  if (threadIdx.x != 0) return;
  volatile int* ready = flags;
  if (blockIdx.x + 1 < gridDim.x) {
    while (ready[blockIdx.x + 1] == 0) continue;
    sum += sums[blockIdx.x + 1];
  }
  sums[blockIdx.x] = sum;
  __threadfence();
  ready[blockIdx.x] = 1;
  if (blockIdx.x == 0) *args.total = sum;
}
// right
CASE(chain_of_flags) {
  run(look_ahead, args, stream, scratch(blocks_for(args)), zeros(blocks_for(args), stream));
}

__global__ void take_tickets(Args args, int* counters) {
  for (int i = atomicAdd(&counters[0], 1); i < args.n; i = atomicAdd(&counters[0], 1)) {
    atomicAdd(args.total, args.in[i]);
  }
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(&counters[1], 1) == gridDim.x - 1) {
    counters[0] = counters[1] = 0;
  }
}
// right
CASE(counters_reset_by_the_last_block) { run(take_tickets, args, stream, zeros(2, stream)); }

__global__ void peek_first(Args args, int* largest) {
  const int sample = own_sample(args);
  if (own_index() > *largest) atomicMax(largest, own_index());
  int seen = *args.total;
  for (int assumed = seen - 1; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(args.total, assumed, assumed + sample);
  }
}
// right
CASE(peeks_before_atomics) { run(peek_first, args, stream, zeros(1, stream)); }

__global__ void peek_then_lock(Args args, int* state) {
  atomicAdd(args.total, own_sample(args));
  if (threadIdx.x != 0 || static_cast<int>(blockIdx.x) <= state[1]) return;
  while (atomicCAS(state, 0, 1) != 0) continue;
  __threadfence();
  state[1] = max(*static_cast<volatile int*>(&state[1]), static_cast<int>(blockIdx.x));
  __threadfence();
  atomicExch(state, 0);
}
// right
CASE(peek_before_a_lock) { run(peek_then_lock, args, stream, zeros(2, stream)); }

__global__ void read_maximum_early(Args args, int* largest) {
  __shared__ int most;
  if (threadIdx.x == 0) most = 0;
  __syncthreads();
  atomicMax(&most, own_index());                   // named by no_barrier_after_atomics
  if (threadIdx.x == 0) atomicMax(largest, most);  // named by no_barrier_after_atomics
}
// race: on shared memory
CASE(no_barrier_after_atomics) { run(read_maximum_early, args, stream, zeros(1, stream)); }

__global__ void write_the_same(Args args, int* copy) {
  __shared__ int first;
  first = args.in[0];
  asm volatile("" ::: "memory");
  if (own_index() == 0) atomicAdd(args.total, first);
  // Each block copies its neighbour's samples too.
  for (int i = own_index(); i < min(args.n, own_index() + 2 * kThreads); i += kThreads) {
    copy[i] = args.in[i] + first;
  }
  asm volatile("" ::: "memory");
  if (own_index() > 0 && own_index() < args.n) atomicAdd(args.total, copy[own_index()] - first);
}
// right
CASE(all_write_the_same) { run(write_the_same, args, stream, scratch(args.n)); }

template <bool ReadsSpare>
__global__ void use_a_spare_slot(Args args) {
  __shared__ int sums[kWarps + 1];
  const int sum = warp_sum(own_sample(args));
  sums[threadIdx.x % 32 == 0 ? threadIdx.x / 32 : kWarps] = sum;  // named by contested_slot_is_read
  __syncthreads();
  if (threadIdx.x < kWarps + ReadsSpare) atomicAdd(args.total, sums[threadIdx.x]);
}
// right
CASE(contested_slot_is_not_read) { run(use_a_spare_slot<false>, args, stream); }
// race: wrote different values
CASE(contested_slot_is_read) { run(use_a_spare_slot<true>, args, stream); }

template <bool Waits>
__global__ void pass_bytes(Args args) {
  __shared__ unsigned char bytes[kThreads];
  bytes[threadIdx.x] = own_sample(args);  // named by bytes_with_a_fence_for_a_barrier
  if (Waits) __syncwarp();
  __threadfence_block();
  atomicAdd(args.total, bytes[threadIdx.x ^ 1]);  // named by bytes_with_a_fence_for_a_barrier
}
// right
CASE(bytes_of_one_word) { run(pass_bytes<true>, args, stream); }
// race: on shared memory
CASE(bytes_with_a_fence_for_a_barrier) { run(pass_bytes<false>, args, stream); }

// Each odd warp hands its samples to the even one before it, which waits at the barrier given.
__global__ void hand_over(Args args, int barrier_offset, int threads) {
  __shared__ int handed[kThreads];
  const int pair = threadIdx.x / 64;
  if (threadIdx.x / 32 % 2 == 1) {
    handed[threadIdx.x] = own_sample(args);
    asm volatile("bar.arrive %0, %1;" ::"r"(1 + (pair ^ barrier_offset)), "r"(threads) : "memory");
  } else {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + pair), "r"(threads) : "memory");
    atomicAdd(args.total, own_sample(args) + handed[threadIdx.x + 32]);
  }
}
// right
CASE(named_barriers) { run(hand_over, args, stream, 0, 64); }
// race: on shared memory
CASE(named_barrier_of_another_pair) { run(hand_over, args, stream, 1, 64); }
// endless: a barrier never opens
CASE(named_barrier_for_too_many) { run(hand_over, args, stream, 0, 256); }

__global__ void leave_early(Args args, int* padded) {
  __shared__ int tile[kThreads];
  int* own = &padded[own_index()];
  if (own_index() >= args.n) {
    *own = 0;
    return;
  }
  tile[threadIdx.x] = args.in[own_index()];
  __syncthreads();
  atomicAdd(args.total, tile[threadIdx.x]);
  *own = tile[0];
}
// right
CASE(store_and_return_before_a_barrier) {
  run(leave_early, args, stream, scratch(blocks_for(args) * kThreads));
}

__global__ void read_as_vectors(Args args) {
  __shared__ volatile int first;
  __shared__ int tile[kThreads];
  first = 0;
  tile[threadIdx.x] = own_sample(args);
  __syncthreads();
  if (threadIdx.x >= kThreads / 4) return;
  const int4 four = reinterpret_cast<const int4*>(tile)[threadIdx.x];
  atomicAdd(args.total, first + four.x + four.y + four.z + four.w);
}
// right
CASE(vectors_from_an_array_after_a_scalar) { run(read_as_vectors, args, stream); }

__global__ void add_all(Args args, const int* from, int* to) {
  if (own_index() < args.n) atomicAdd(to, from[own_index()]);  // named by clear_on_another_stream
}
void add_on(cudaStream_t stream, const Args& args, const int* from, int* to) {
  add_all<<<blocks_for(args), kThreads, 0, stream>>>(args, from, to);
}
cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}
void make_wait(cudaStream_t waiter, cudaStream_t other) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, other);
  cudaStreamWaitEvent(waiter, event);
  cudaEventDestroy(event);
}
void clear_on(cudaStream_t stream, const Args& args) {
  cudaMemsetAsync(args.total, 0, sizeof(int), stream);
}

// race: two streams
CASE(clear_on_another_stream) {
  clear_on(new_stream(0), args);
  add_on(stream, args, args.in, args.total);
}
// right
CASE(clear_on_the_default_stream) {
  clear_on(nullptr, args);
  add_on(stream, args, args.in, args.total);
}
// race: two streams
CASE(default_stream_and_one_that_does_not_block) {
  cudaMemset(args.total, 0, sizeof(int));
  add_on(new_stream(), args, args.in, args.total);
}
// right
CASE(ordered_through_the_default_stream) {
  clear_on(new_stream(0), args);
  cudaMemset(scratch(1), 0, sizeof(int));
  add_on(stream, args, args.in, args.total);
}
// right
CASE(ordered_by_the_host) {
  const cudaStream_t side = new_stream();
  clear_on(side, args);
  cudaStreamSynchronize(side);
  add_on(new_stream(), args, args.in, args.total);
}
// race: two streams
CASE(event_recorded_too_early) {
  const cudaStream_t side = new_stream();
  make_wait(stream, side);
  clear_on(side, args);
  add_on(stream, args, args.in, args.total);
}

void fork_and_join(const Args& args, cudaStream_t stream, bool forks, bool joins) {
  int* sum = nullptr;
  cudaMallocAsync(&sum, sizeof(int), stream);
  cudaMemsetAsync(sum, 0, sizeof(int), stream);
  for (int half = 0; half < 2; ++half) {
    const cudaStream_t side = new_stream();
    if (forks) make_wait(side, stream);
    Args part = args;
    part.n = (args.n + half) / 2;
    add_on(side, part, args.in + half * (args.n / 2), sum);
    if (joins) make_wait(stream, side);
  }
  cudaMemcpyAsync(args.total, sum, sizeof(int), cudaMemcpyDeviceToDevice, stream);
  cudaFreeAsync(sum, stream);
}
// right
CASE(fork_and_join) { fork_and_join(args, stream, true, true); }
// race: two streams
CASE(no_fork) { fork_and_join(args, stream, false, true); }
// race: two streams
CASE(no_join) { fork_and_join(args, stream, true, false); }

// race: freed by cudaFreeAsync
CASE(freed_while_in_use) {
  const cudaStream_t side = new_stream();
  int* copy = nullptr;
  cudaMallocAsync(&copy, args.n * sizeof(int), stream);
  cudaMemcpyAsync(copy, args.in, args.n * sizeof(int), cudaMemcpyDeviceToDevice, stream);
  clear_on(stream, args);
  make_wait(side, stream);
  add_on(side, args, copy, args.total);
  cudaFreeAsync(copy, stream);
}

__global__ void through_two_arrays(Args args) {
  __shared__ int short_by_one[7], doubled[8];
  short_by_one[threadIdx.x] = args.in[threadIdx.x];
  __syncthreads();
  doubled[threadIdx.x] = 2 * short_by_one[threadIdx.x / 2];
  __syncthreads();
  if (threadIdx.x == 0) *args.total = doubled[args.n % 8];
}
// bad_access: just past the end of a variable in shared memory
CASE(array_too_short) { through_two_arrays<<<1, 8, 0, stream>>>(args); }

// launch_refused: 65536 bytes of dynamic shared memory, and the limit is 49152
CASE(no_opt_in) { add_all<<<1, 1, 65536, stream>>>(args, args.in, args.total); }
// launch_refused: the limit is 1024 threads
CASE(too_many_threads) { add_all<<<1, dim3(64, 32), 0, stream>>>(args, args.in, args.total); }
// launch_refused: a grid must not be empty
CASE(empty_grid) { add_all<<<0, 32, 0, stream>>>(args, args.in, args.total); }
// unknown: cudaDeviceReset
CASE(reset) { cudaDeviceReset(); }
