#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kSteps = 4;  // In each step, a lane takes four neighbouring entries.
constexpr int kPrepareThreads = 256;
constexpr int kRowsPerThread = 4;

constexpr int kLanes = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kWarps = kThreads / kLanes;
constexpr int kChunk = kSteps * kLanes * 4;  // One warp's entries.
constexpr int kNoRow = -1;

__host__ __device__ int divide_up(int count, int each) { return (count + each - 1) / each; }

__device__ int lane() { return threadIdx.x % kLanes; }

// Notes `row` for each chunk that starts within its entries. A long row holds thousands of chunks,
// so the whole warp writes for one row at a time.
__device__ void note_chunks(int row, int begin, int end, int* first_rows) {
  const int first_chunk = divide_up(begin, kChunk), end_chunk = divide_up(end, kChunk);
  for (unsigned left = __ballot_sync(kAllLanes, first_chunk < end_chunk); left != 0;
       left &= left - 1) {
    const int owner = __ffs(left) - 1;
    const int from = __shfl_sync(kAllLanes, first_chunk, owner);
    const int to = __shfl_sync(kAllLanes, end_chunk, owner);
    for (int chunk = from + lane(); chunk < to; chunk += kLanes) {
      first_rows[chunk] = row - lane() + owner;
    }
  }
}

// Sets y to zero, and notes for each chunk the row that holds its first entry.
__global__ void prepare(Args args, int* first_rows) {
  const int first_row = blockIdx.x * kPrepareThreads * kRowsPerThread + threadIdx.x;
  int begins[kRowsPerThread] = {}, ends[kRowsPerThread] = {};
#pragma unroll
  for (int k = 0; k < kRowsPerThread; ++k) {
    const int row = first_row + k * kPrepareThreads;
    if (row < args.row_count) {
      begins[k] = __ldg(&args.row_starts[row]);
      ends[k] = __ldg(&args.row_starts[row + 1]);
    }
  }
  if (first_row == 0) first_rows[divide_up(args.entry_count, kChunk)] = args.row_count - 1;
#pragma unroll
  for (int k = 0; k < kRowsPerThread; ++k) {
    const int row = first_row + k * kPrepareThreads;
    if (row < args.row_count) args.y[row] = 0;
    note_chunks(row, begins[k], ends[k], first_rows);
  }
}

// A lane's part of a chunk. The entries are read only once, so __ldcs lets them leave the caches
// before x does. Entries past the end count as 0.
template <class Four, class One>
__device__ void load(Four (&fours)[kSteps], const One* chunk, int count) {
  if (count == kChunk) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      fours[step] = __ldcs(reinterpret_cast<const Four*>(chunk) + step * kLanes + lane());
    }
    return;
  }
  const auto at = [&](int i) { return i < count ? chunk[i] : One{}; };
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    const int i = 4 * (step * kLanes + lane());
    fours[step] = {at(i), at(i + 1), at(i + 2), at(i + 3)};
  }
}

// The sum over this lane and lower ones, back to the nearest lane that starts a new sum.
__device__ float segmented_scan(float value, bool starts_sum) {
  const unsigned starts = __ballot_sync(kAllLanes, starts_sum) | 1;
  const int reach = __clz(starts << (kLanes - 1 - lane()));
#pragma unroll
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const float lower = __shfl_up_sync(kAllLanes, value, distance);
    if (distance <= reach) value += lower;
  }
  return value;
}

// Adds one step's products to their rows. `ends` gives the row that ends at each product, if any.
// `carry` is the sum so far of the row that was open before the step. Returns the same for after.
__device__ float add_to_rows(float4 products, int4 ends, float carry, float* y) {
  const float product[] = {products.x, products.y, products.z, products.w};
  const int end[] = {ends.x, ends.y, ends.z, ends.w};

  float open_sum = lane() == 0 ? carry : 0;
  bool ends_a_row = false;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    open_sum = end[k] == kNoRow ? open_sum + product[k] : 0;
    ends_a_row |= end[k] != kNoRow;
  }
  open_sum = segmented_scan(open_sum, ends_a_row);

  const float from_lower_lanes = __shfl_up_sync(kAllLanes, open_sum, 1);
  float sum = lane() == 0 ? carry : from_lower_lanes;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    sum += product[k];
    if (end[k] != kNoRow) {
      atomicAdd(&y[end[k]], sum);
      sum = 0;
    }
  }
  return __shfl_sync(kAllLanes, open_sum, kLanes - 1);
}

__global__ void __launch_bounds__(kThreads) multiply_chunks(Args args, const int* first_rows) {
  const int warp = threadIdx.x / kLanes;
  const int chunk = blockIdx.x * kWarps + warp;
  const int begin = chunk * kChunk;
  const int count = min(kChunk, args.entry_count - begin);
  if (count <= 0) return;

  const int first_row = __ldg(&first_rows[chunk]);
  const int last_row = __ldg(&first_rows[chunk + 1]);
  int4 columns[kSteps];
  float4 products[kSteps];
  load(columns, args.columns + begin, count);
  load(products, args.values + begin, count);

  // While the entries are on their way, mark where each row's part of the chunk ends.
  __shared__ int4 all_ends[kWarps][kChunk / 4];
  int4* ends = all_ends[warp];
  if (first_row != last_row) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      ends[step * kLanes + lane()] = {kNoRow, kNoRow, kNoRow, kNoRow};
    }
    __syncwarp();
#pragma unroll 1
    for (int row = first_row + lane(); row <= last_row; row += kLanes) {
      const int from = max(__ldg(&args.row_starts[row]) - begin, 0);
      const int to = min(__ldg(&args.row_starts[row + 1]) - begin, count);
      if (from < to) reinterpret_cast<int*>(ends)[to - 1] = row;
    }
    __syncwarp();
  }

#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    products[step].x *= __ldg(&args.x[columns[step].x]);
    products[step].y *= __ldg(&args.x[columns[step].y]);
    products[step].z *= __ldg(&args.x[columns[step].z]);
    products[step].w *= __ldg(&args.x[columns[step].w]);
  }

  float sum = 0;
  if (first_row == last_row) {
#pragma unroll
    for (const float4 four : products) sum += four.x + four.y + four.z + four.w;
    sum = segmented_scan(sum, false);
    if (lane() == kLanes - 1) atomicAdd(&args.y[first_row], sum);
    return;
  }
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    sum = add_to_rows(products[step], ends[step * kLanes + lane()], sum, args.y);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.row_count == 0) return;
  int* first_rows = args.scratch;
  const int row_blocks = divide_up(args.row_count, kPrepareThreads * kRowsPerThread);
  prepare<<<row_blocks, kPrepareThreads, 0, stream>>>(args, first_rows);
  if (args.entry_count == 0) return;
  const int blocks = divide_up(args.entry_count, kWarps * kChunk);
  multiply_chunks<<<blocks, kThreads, 0, stream>>>(args, first_rows);
}
