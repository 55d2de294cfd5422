#include <cfloat>

#include "lesson.h"

constexpr int kThreads = 128;
constexpr int kLoadsPerThread = 16;
constexpr int kBlocksPerMultiprocessor = 5;

// A block keeps one piece of a row in its registers, so each logit is read only once.
constexpr int kWarps = kThreads / 32;
constexpr int kFoursPerPiece = kThreads * kLoadsPerThread;
static_assert(32 * 4 * kFoursPerPiece >= kMostColumns, "one warp merges the pieces of a row");

// Like __expf, but gives 0 for a result under 1e-38. That saves three instructions.
__device__ float fast_exp(float x) {
  constexpr float kLog2OfE = 1.442695041f;
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * kLog2OfE));
  return power;
}

// All that softmax needs to know about some logits: the largest, and the sum of exp(x - largest).
struct Summary {
  float largest = -FLT_MAX;  // Finite, because -INFINITY minus itself is NaN.
  float sum = 0;
};

// Merges the summaries of a warp's lanes. Every lane gets the result.
__device__ Summary merge_in_warp(Summary own) {
  float largest = own.largest;
  for (int distance = 16; distance > 0; distance /= 2) {
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, distance));
  }
  float sum = own.sum * fast_exp(own.largest - largest);
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(0xffffffff, sum, distance);
  }
  return {largest, sum};
}

// A summary passes between blocks in one 64-bit word, so it needs no flag and no fence. The word is
// 0 until then. No summary is 0, since a sum is 0 only if the largest is still -FLT_MAX.
using Word = unsigned long long;

// A volatile store would be right too, but makes the kernel slower on Hopper.
__device__ void publish(Word* place, Summary summary) {
  atomicExch(place, Word{__float_as_uint(summary.largest)} << 32 | __float_as_uint(summary.sum));
}

__device__ Summary wait_for(const volatile Word* place) {
  Word word = *place;
  while (word == 0) word = *place;
  return {__uint_as_float(word >> 32), __uint_as_float(word)};
}

// Merges the summaries of all threads in the `pieces` blocks of a row. This block has `piece`.
__device__ Summary merge_in_row(Summary own, Word* places, int piece, int pieces) {
  __shared__ float warp_largest[kWarps], warp_sums[kWarps], row_largest, row_sum;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;

  const Summary of_warp = merge_in_warp(own);
  if (lane == 0) {
    warp_largest[warp] = of_warp.largest;
    warp_sums[warp] = of_warp.sum;
  }
  __syncthreads();

  if (warp == 0) {
    const Summary of_piece =
        merge_in_warp(lane < kWarps ? Summary{warp_largest[lane], warp_sums[lane]} : Summary{});
    if (lane == 0) publish(places + piece, of_piece);
    __syncwarp();
    const Summary of_row = merge_in_warp(lane < pieces ? wait_for(places + lane) : Summary{});
    if (lane == 0) {
      row_largest = of_row.largest;
      row_sum = of_row.sum;
    }
  }
  __syncthreads();
  return {row_largest, row_sum};
}

// Numbers the blocks in the order in which they start, which blockIdx does not promise. Only the
// newest row can then lack a block, so the other rows finish and make room for it.
__device__ unsigned take_ticket(Word* counter) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
  __syncthreads();
  return ticket;
}

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    softmax_pieces(const float4* __restrict__ logits, float4* __restrict__ probabilities, int fours,
                   int pieces, Word* counter, Word* places) {
  const unsigned ticket = take_ticket(counter);
  const int row = ticket / pieces, piece = ticket % pieces;
  const int first = piece * kFoursPerPiece + threadIdx.x;
  logits += row * fours + first;
  probabilities += row * fours + first;

  float4 held[kLoadsPerThread];
#pragma unroll
  for (int k = 0; k < kLoadsPerThread; ++k) {
    held[k] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    if (first + k * kThreads < fours) held[k] = logits[k * kThreads];
  }

  Summary own;
#pragma unroll
  for (const float4 x : held) {
    own.largest = fmaxf(own.largest, fmaxf(fmaxf(x.x, x.y), fmaxf(x.z, x.w)));
  }
#pragma unroll
  for (float4& x : held) {
    x = {fast_exp(x.x - own.largest), fast_exp(x.y - own.largest), fast_exp(x.z - own.largest),
         fast_exp(x.w - own.largest)};
    own.sum += (x.x + x.y) + (x.z + x.w);
  }

  // One factor changes from this thread's maximum to the row's, and divides by the row's sum.
  const Summary all = merge_in_row(own, places + row * pieces, piece, pieces);
  const float scale = __fdividef(fast_exp(own.largest - all.largest), all.sum);
#pragma unroll
  for (int k = 0; k < kLoadsPerThread; ++k) {
    const float4 e = held[k];
    if (first + k * kThreads < fours) {
      probabilities[k * kThreads] = {e.x * scale, e.y * scale, e.z * scale, e.w * scale};
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.rows == 0) return;
  const int fours = args.columns / 4;
  const int pieces = (fours + kFoursPerPiece - 1) / kFoursPerPiece;
  const int blocks = args.rows * pieces;

  // A place for each block's summary, and then the counter of tickets.
  Word* words = nullptr;
  cudaMallocAsync(&words, (blocks + 1) * sizeof(Word), stream);
  cudaMemsetAsync(words, 0, (blocks + 1) * sizeof(Word), stream);
  softmax_pieces<<<blocks, kThreads, 0, stream>>>(reinterpret_cast<const float4*>(args.logits),
                                                  reinterpret_cast<float4*>(args.probabilities),
                                                  fours, pieces, words + blocks, words);
  cudaFreeAsync(words, stream);
}
