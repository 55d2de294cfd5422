// Reads the tile before the other warps have filled it.
// expect: wrong_answer
#include "lesson.h"

constexpr int kTileX = 32, kTileY = 4, kTileZ = 4;

__global__ void apply_stencil(Args args) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  const int row = args.nx + 4;
  const int plane = row * (args.ny + 2);

  __shared__ float tile[kTileZ + 2][kTileY + 2][kTileX + 2];
  constexpr int kTileRow = kTileX + 2, kTileRows = kTileY + 2;
  constexpr int kCells = (kTileZ + 2) * kTileRows * kTileRow, kThreads = kTileX * kTileY * kTileZ;
  const int thread = (threadIdx.z * kTileY + threadIdx.y) * kTileX + threadIdx.x;
#pragma unroll
  for (int first = 0; first < kCells; first += kThreads) {
    // Cells past the grid's end are replaced by the last. No result depends on them.
    const unsigned cell = first + thread;
    const int i = cell % kTileRow, j = cell / kTileRow % kTileRows, k = cell / kTileRow / kTileRows;
    const int from_x = min(blockIdx.x * kTileX + i, args.nx + 1);
    const int from_y = min(blockIdx.y * kTileY + j, args.ny + 1);
    const int from_z = min(blockIdx.z * kTileZ + k, args.nz + 1);
    if (first + thread < kCells) tile[k][j][i] = args.in[from_z * plane + from_y * row + from_x];
  }
  if (x >= args.nx || y >= args.ny || z >= args.nz) return;

  float sum = 0;
  for (int k = 0; k < 3; ++k) {
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3; ++i) {
        sum += args.weights[(i != 1) + (j != 1) + (k != 1)] *
               tile[threadIdx.z + k][threadIdx.y + j][threadIdx.x + i];
      }
    }
  }
  args.out[(z * args.ny + y) * args.nx + x] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  const dim3 block(kTileX, kTileY, kTileZ);
  const dim3 grid((args.nx + block.x - 1) / block.x, (args.ny + block.y - 1) / block.y,
                  (args.nz + block.z - 1) / block.z);
  apply_stencil<<<grid, block, 0, stream>>>(args);
}
