#include "lesson.h"

// A thread computes one cell.
__global__ void apply_stencil(Args args) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= args.nx || y >= args.ny || z >= args.nz) return;

  const int row = args.nx + 4;
  const int plane = row * (args.ny + 2);
  const float* corner = args.in + z * plane + y * row + x;
  float sum = 0;
  for (int k = 0; k < 3; ++k) {
    for (int j = 0; j < 3; ++j) {
      const float* cells = corner + k * plane + j * row;
      for (int i = 0; i < 3; ++i) {
        sum += args.weights[(i != 1) + (j != 1) + (k != 1)] * cells[i];
      }
    }
  }
  args.out[(z * args.ny + y) * args.nx + x] = sum;
}

void solve(const Args& args, cudaStream_t stream) {
  const dim3 block(32, 4, 2);
  const dim3 grid((args.nx + block.x - 1) / block.x, (args.ny + block.y - 1) / block.y,
                  (args.nz + block.z - 1) / block.z);
  apply_stencil<<<grid, block, 0, stream>>>(args);
}
