#include "lesson.h"

// A thread computes 4 x kRows x kPlanes cells.
constexpr int kRows = 2;
constexpr int kPlanes = 6;
constexpr int kThreadsX = 32;
constexpr int kThreadsY = 2;

// A thread's cells in one input plane, with the ring of neighbours around them.
struct Patch {
  float cells[kRows + 2][6];
};

// Rows and planes past the end are replaced by the last. Their results are never stored.
__device__ Patch load_patch(const Args& args, int x, int y, int z) {
  const int first_row = min(z, args.nz + 1) * (args.ny + 2);
  Patch patch;
  for (int j = 0; j < kRows + 2; ++j) {
    const float* start = args.in + ((first_row + min(y + j, args.ny + 1)) * (args.nx + 4) + x);
    const float4 four = __ldg(reinterpret_cast<const float4*>(start));
    const float2 two = __ldg(reinterpret_cast<const float2*>(start + 4));
    float* cells = patch.cells[j];
    cells[0] = four.x, cells[1] = four.y, cells[2] = four.z, cells[3] = four.w;
    cells[4] = two.x, cells[5] = two.y;
  }
  return patch;
}

__global__ void __launch_bounds__(kThreadsX* kThreadsY) apply_stencil(Args args) {
  const int x = (blockIdx.x * kThreadsX + threadIdx.x) * 4;
  const int y = (blockIdx.y * kThreadsY + threadIdx.y) * kRows;
  const int first_z = blockIdx.z * kPlanes;
  if (x >= args.nx || y >= args.ny) return;
  const auto [centre, face, edge, corner] = args.weights;

  // An input plane adds to three output planes, so two are unfinished at any time.
  float with_one_plane[kRows][4] = {};
  float with_two_planes[kRows][4] = {};
  Patch next = load_patch(args, x, y, first_z);

#pragma unroll
  for (int step = 0; step < kPlanes + 2; ++step) {
    const Patch patch = next;
    // The next plane is on its way while this one is used.
    if (step < kPlanes + 1) next = load_patch(args, x, y, first_z + step + 1);

    for (int j = 0; j < kRows; ++j) {
      const float* middle = patch.cells[j + 1];
      float outer[6];  // The rows on both sides have the same weights, so they are added first.
      for (int i = 0; i < 6; ++i) outer[i] = patch.cells[j][i] + patch.cells[j + 2][i];

      float finished[4];
      for (int i = 0; i < 4; ++i) {
        const float own = middle[i + 1];
        const float sides = middle[i] + middle[i + 2] + outer[i + 1];
        const float diagonals = outer[i] + outer[i + 2];
        const float for_both_sides = face * own + edge * sides + corner * diagonals;
        finished[i] = with_two_planes[j][i] + for_both_sides;
        with_two_planes[j][i] =
            with_one_plane[j][i] + centre * own + face * sides + edge * diagonals;
        with_one_plane[j][i] = for_both_sides;
      }

      const int z = first_z + step - 2;
      float* out = args.out + ((z * args.ny + y + j) * args.nx + x);
      if (step >= 2 && z < args.nz && y + j < args.ny) {
        *reinterpret_cast<float4*>(out) = {finished[0], finished[1], finished[2], finished[3]};
      }
    }
  }
}

void solve(const Args& args, cudaStream_t stream) {
  const dim3 block(kThreadsX, kThreadsY);
  const dim3 grid((args.nx - 1) / (4 * kThreadsX) + 1, (args.ny - 1) / (kRows * kThreadsY) + 1,
                  (args.nz - 1) / kPlanes + 1);
  apply_stencil<<<grid, block, 0, stream>>>(args);
}
