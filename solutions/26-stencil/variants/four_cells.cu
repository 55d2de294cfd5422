// A column of only four cells, which takes 13.5 loads for each.
// expect: passed
#include "lesson.h"

constexpr int kPlanesPerThread = 4;

__device__ void load_plane(float (&cells)[3][3], const float* corner, int row) {
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) cells[j][i] = corner[j * row + i];
  }
}

__global__ void apply_stencil(Args args) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int first_z = blockIdx.z * kPlanesPerThread;
  if (x >= args.nx || y >= args.ny) return;

  const int row = args.nx + 4;
  const int plane = row * (args.ny + 2);
  const float* column = args.in + y * row + x;
  float window[3][3][3];
  load_plane(window[0], column + first_z * plane, row);
  load_plane(window[1], column + (first_z + 1) * plane, row);

#pragma unroll
  for (int step = 0; step < kPlanesPerThread; ++step) {
    const int z = first_z + step;
    if (z >= args.nz) return;
    load_plane(window[2], column + (z + 2) * plane, row);
    float sum = 0;
    for (int k = 0; k < 3; ++k) {
      for (int j = 0; j < 3; ++j) {
        for (int i = 0; i < 3; ++i) {
          sum += args.weights[(i != 1) + (j != 1) + (k != 1)] * window[k][j][i];
        }
      }
    }
    args.out[(z * args.ny + y) * args.nx + x] = sum;

    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3; ++i) {
        window[0][j][i] = window[1][j][i];
        window[1][j][i] = window[2][j][i];
      }
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const dim3 block(32, 8);
  const dim3 grid((args.nx + block.x - 1) / block.x, (args.ny + block.y - 1) / block.y,
                  (args.nz + kPlanesPerThread - 1) / kPlanesPerThread);
  apply_stencil<<<grid, block, 0, stream>>>(args);
}
