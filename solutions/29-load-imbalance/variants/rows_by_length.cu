// A short row gets a thread. Longer rows are cut into pieces, and each piece gets a warp.
// expect: passed
#include "lesson.h"

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr int kLongestShortRow = 64;  // So there is at most one piece for every 64 entries.
constexpr int kPieceEntries = 2048;
constexpr int kBlocksPerMultiprocessor = 8;

struct Piece {
  int row;
  int begin;
};

__global__ void multiply_short_rows(Args args, int* piece_count, Piece* pieces) {
  const int row = blockIdx.x * kThreads + threadIdx.x;
  if (row >= args.row_count) return;
  const int begin = args.row_starts[row], end = args.row_starts[row + 1];
  float sum = 0;
  if (end - begin <= kLongestShortRow) {
    for (int i = begin; i < end; ++i) sum += args.values[i] * args.x[args.columns[i]];
  } else {
    int place = atomicAdd(piece_count, (end - begin + kPieceEntries - 1) / kPieceEntries);
    for (int i = begin; i < end; i += kPieceEntries) pieces[place++] = {row, i};
  }
  args.y[row] = sum;
}

__global__ void multiply_pieces(Args args, const int* piece_count, const Piece* pieces) {
  const int lane = threadIdx.x % 32;
  for (int k = blockIdx.x * kWarps + threadIdx.x / 32; k < *piece_count; k += gridDim.x * kWarps) {
    const auto [row, begin] = pieces[k];
    const int end = min(begin + kPieceEntries, args.row_starts[row + 1]);
    float sum = 0;
    for (int i = begin + lane; i < end; i += 32) sum += args.values[i] * args.x[args.columns[i]];
    for (int distance = 16; distance > 0; distance /= 2) {
      sum += __shfl_down_sync(0xffffffff, sum, distance);
    }
    if (lane == 0) atomicAdd(&args.y[row], sum);
  }
}

void solve(const Args& args, cudaStream_t stream) {
  if (args.row_count == 0) return;
  int* piece_count = args.scratch;
  Piece* pieces = reinterpret_cast<Piece*>(args.scratch + 1);
  cudaMemsetAsync(piece_count, 0, sizeof *piece_count, stream);
  const int blocks = (args.row_count + kThreads - 1) / kThreads;
  multiply_short_rows<<<blocks, kThreads, 0, stream>>>(args, piece_count, pieces);

  int device = 0, multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  multiply_pieces<<<multiprocessors * kBlocksPerMultiprocessor, kThreads, 0, stream>>>(
      args, piece_count, pieces);
}
