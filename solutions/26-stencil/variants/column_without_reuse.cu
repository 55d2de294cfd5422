// A thread walks along z, but loads all 27 values again for each cell.
// expect: too_slow
#include "lesson.h"

constexpr int kPlanesPerThread = 8;

__global__ void apply_stencil(Args args) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int first_z = blockIdx.z * kPlanesPerThread;
  if (x >= args.nx || y >= args.ny) return;

  const int row = args.nx + 4;
  const int plane = row * (args.ny + 2);
#pragma unroll 1
  for (int z = first_z; z < min(first_z + kPlanesPerThread, args.nz); ++z) {
    const float* corner = args.in + z * plane + y * row + x;
    float sum = 0;
    for (int k = 0; k < 3; ++k) {
      for (int j = 0; j < 3; ++j) {
        for (int i = 0; i < 3; ++i) {
          sum += args.weights[(i != 1) + (j != 1) + (k != 1)] * (corner + k * plane + j * row)[i];
        }
      }
    }
    args.out[(z * args.ny + y) * args.nx + x] = sum;
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const dim3 block(32, 8);
  const dim3 grid((args.nx + block.x - 1) / block.x, (args.ny + block.y - 1) / block.y,
                  (args.nz + kPlanesPerThread - 1) / kPlanesPerThread);
  apply_stencil<<<grid, block, 0, stream>>>(args);
}
